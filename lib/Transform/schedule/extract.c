/* Cuts the nest into atoms. Loops and affine ifs dissolve into the atoms' domains. An if that tests
 * data stays whole, and so does a run of statements that pass a temporary among themselves. */
#include "Transform/schedule/model.h"

#include <isl/id.h>
#include <isl/space.h>

/* Statements that are to become one atom. */
typedef struct Draft {
    Statement *first;
    Stmt *body; /* closed forms */
    AccessList accesses;
    const Stmt *block; /* of the nest, which holds them side by side */
} Draft;

typedef VEC(Draft) DraftList;

typedef struct Extractor {
    Model *model;
    Table *table;
    Arena *arena;
    DraftList drafts;
} Extractor;

/* Whether control reaches the statements of `stmt`, up to the first if, at affine points. */
static bool is_reached_exactly(const Table *table, const Stmt *stmt)
{
    if (!stmt)
        return true;
    if (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_IF)
        return table_statement(table, stmt)->exact;
    FOR_EACH (child, stmt->list)
        if (!is_reached_exactly(table, child))
            return false;
    return is_reached_exactly(table, stmt->body) && is_reached_exactly(table, stmt->other);
}

static bool add_draft(Extractor *extractor, Stmt *stmt, const Stmt *block)
{
    Arena *arena = extractor->arena;
    Draft draft = {
        .first = table_statement(extractor->table, stmt), .body = ir_block(arena), .block = block};
    StmtList originals = ir_stmts_in(arena, stmt);

    FOR_EACH (original, originals) {
        const Statement *statement = table_statement(extractor->table, original);
        if (original->kind == STMT_LOOP || original->kind == STMT_EXPR)
            return false;
        if (statement)
            FOR_EACH (access, statement->accesses)
                PUSH(arena, draft.accesses, access);
    }
    ir_append(arena, draft.body, ir_clone(arena, stmt));
    StmtList copies = ir_stmts_in(arena, draft.body);
    FOR_EACH (copy, copies) {
        if (copy->target && !ir_scalar_target(copy))
            copy->target = table_closed_form(extractor->table, copy->target);
        if (copy->expr)
            copy->expr = table_closed_form(extractor->table, copy->expr);
    }
    PUSH(arena, extractor->drafts, draft);
    return draft.first->exact && !ir_jumps_out(arena, stmt);
}

static bool collect(Extractor *extractor, Stmt *stmt, const Stmt *block)
{
    const Table *table = extractor->table;
    if (!stmt)
        return true;
    if (stmt->kind == STMT_EXPR || stmt->kind == STMT_ASSIGN ||
        (stmt->kind == STMT_IF &&
         !(is_reached_exactly(table, stmt->body) && is_reached_exactly(table, stmt->other))))
        return add_draft(extractor, stmt, block);
    if (stmt->kind == STMT_DECL)
        return !stmt->expr || table_is_constant(table, stmt->var);
    if (stmt->kind == STMT_LOOP && table_loop(table, stmt)->depth >= MODEL_DEPTH_LIMIT)
        return false;
    /* A block of scope alone continues the run of statements around it. */
    FOR_EACH (child, stmt->list)
        if (!collect(extractor, child, block))
            return false;
    return collect(extractor, stmt->body, stmt->body) &&
           collect(extractor, stmt->other, stmt->other);
}

static bool is_read(const Extractor *extractor, const Var *var, const Draft *except)
{
    FOR_EACH (draft, extractor->drafts) {
        StmtList stmts = ir_stmts_in(extractor->arena, draft.body);
        FOR_EACH (stmt, stmts)
            if (draft_at != except && ir_scalar_target(stmt) != var &&
                (ir_mentions(stmt->expr, var) || ir_mentions(stmt->target, var)))
                return true;
    }
    return false;
}

static bool is_dead(const Extractor *extractor, const Draft *draft)
{
    Stmt *stmt = draft->body->list.at[0];
    const Var *var = ir_scalar_target(stmt);
    if (!var || is_read(extractor, var, draft))
        return false;
    ExprList operands = ir_subexprs(extractor->arena, stmt->expr);
    FOR_EACH (operand, operands) /* errno and exception flags are results too */
        if (operand->kind == EXPR_CALL ||
            (operand->type->kind != TYPE_INT && operand->type->kind != TYPE_POINTER &&
             operand->type->kind != TYPE_ARRAY && !extractor->model->licence->speculate_fenv))
            return false;
    return true;
}

/* Counters, and integers whose uses all have closed forms, need no assignments. */
static void drop_dead(Extractor *extractor)
{
    for (size_t before = SIZE_MAX; extractor->drafts.count < before;) {
        DraftList live = {0};
        FOR_EACH (draft, extractor->drafts)
            if (!is_dead(extractor, draft_at))
                PUSH(extractor->arena, live, draft);
        before = extractor->drafts.count;
        extractor->drafts = live;
    }
}

static Draft joined(Arena *arena, const Draft *first, const Draft *last)
{
    Draft whole = {.first = first->first, .body = ir_block(arena), .block = first->block};
    for (const Draft *draft = first; draft <= last; draft++) {
        FOR_EACH (stmt, draft->body->list)
            ir_append(arena, whole.body, stmt);
        FOR_EACH (access, draft->accesses)
            PUSH(arena, whole.accesses, access);
    }
    return whole;
}

/* The last draft that mentions `var` in the run that starts at `first`. */
static const Draft *last_mention(const DraftList *drafts, const Draft *first, const Var *var)
{
    const Draft *last = first;
    for (const Draft *draft = first + 1; draft < drafts->at + drafts->count; draft++) {
        if (draft->block != first->block ||
            isl_set_is_equal(draft->first->domain, first->first->domain) != isl_bool_true)
            break;
        if (ir_stmt_mentions(draft->body, var))
            last = draft;
    }
    return last;
}

/* If no value of `var` outlives a run, makes each run one draft that declares it. */
static void localize(Extractor *extractor, Var *var)
{
    Arena *arena = extractor->arena;
    const DraftList *drafts = &extractor->drafts;
    DraftList merged = {0};

    for (const Draft *first = drafts->at; first < drafts->at + drafts->count;) {
        bool mentions = ir_stmt_mentions(first->body, var);
        const Draft *last = mentions ? last_mention(drafts, first, var) : first;
        Draft whole = joined(arena, first, last);
        VarList exposed = scalars_exposed(arena, whole.body), declared;
        if (vars_contain(&exposed, var))
            return;
        declared = ir_declared_vars(arena, whole.body);
        if (mentions && !vars_contain(&declared, var)) {
            Stmt *rest = whole.body;
            whole.body = ir_block(arena);
            ir_append(arena, whole.body, ir_decl(arena, var, NULL));
            FOR_EACH (stmt, rest->list)
                ir_append(arena, whole.body, stmt);
        }
        PUSH(arena, merged, whole);
        first = last + 1;
    }
    extractor->drafts = merged;
}

static Store *store_of(Model *model, Array *array, Var *var)
{
    FOR_EACH (store, model->stores)
        if (store->array == array && store->var == var)
            return store;
    Store *store = NEW(model->arena, Store, .array = array, .var = var);
    PUSH(model->arena, model->stores, store);
    return store;
}

static void add_access(Model *model, Atom *atom, Access *access)
{
    ExprList exprs = ir_exprs_in(model->arena, atom->body);
    isl_map *elements = table_relation(model->table, access);
    Use use = {.store = store_of(model, access->array, NULL),
               .access = access,
               .is_write = access->is_write};

    FOR_EACH (expr, exprs)
        if (expr->read == access || expr->write == access)
            use.expr = expr;
    elements = isl_map_set_tuple_id(elements, isl_dim_in, isl_id_copy(atom->id));
    use.certain = access->exact && !access->partial && !table_has_opaque(access->domain) &&
                  set_proved_empty(isl_set_subtract(isl_set_copy(atom->domain),
                                                    isl_map_domain(isl_map_copy(elements))));
    atom_add_use(model, atom, use, elements);
}

/* A scalar is an array without subscripts. */
static void add_scalar(Model *model, Atom *atom, Expr *expr, bool is_write, bool certain)
{
    Use use = {.store = store_of(model, NULL, expr->var),
               .expr = expr,
               .is_write = is_write,
               .certain = certain};
    atom_add_use(model, atom, use, isl_map_from_domain(isl_set_copy(atom->domain)));
}

static void add_scalars(Model *model, Atom *atom)
{
    VarList locals = ir_declared_vars(model->arena, atom->body);
    StmtList stmts = ir_stmts_in(model->arena, atom->body);
    ExprList exprs = ir_exprs_in(model->arena, atom->body);

    FOR_EACH (expr, exprs) {
        if (!ir_is_scalar_var(expr) || vars_contain(&locals, expr->var) ||
            !vars_contain(&model->table->assigned, expr->var))
            continue;
        bool is_write = false, certain = false;
        FOR_EACH (stmt, stmts)
            is_write |= stmt->target == expr;
        FOR_EACH (stmt, atom->body->list)
            certain |= stmt->target == expr;
        add_scalar(model, atom, expr, is_write, certain || !is_write);
    }
}

static void add_atom(Model *model, const Draft *draft)
{
    Atom *atom =
        atom_new(model, draft->first->loop, draft->body, table_domain(model->table, draft->first));
    if (isl_set_is_empty(atom->domain) == isl_bool_true)
        return;
    atom->index = model->atoms.count;
    PUSH(model->arena, model->atoms, atom);
    FOR_EACH (access, draft->accesses)
        add_access(model, atom, access);
    add_scalars(model, atom);
}

/* Allocations stay where they are. So do libm calls, since the last failure decides errno, unless
 * every failure is the same: sqrt knows only EDOM. */
static bool may_reorder_calls(const Model *model)
{
    ExprList exprs = ir_exprs_in(model->arena, model->table->nest->body);
    FOR_EACH (expr, exprs) {
        if (ir_calls(expr, BUILTIN_MALLOC) || ir_calls(expr, BUILTIN_CALLOC) ||
            ir_calls(expr, BUILTIN_STACK))
            return false;
        if (!model->licence->reorder_errno &&
            (ir_calls(expr, BUILTIN_NONE) ||
             (ir_calls(expr, BUILTIN_MATH) &&
              !g_str_has_prefix(expr->function->name, "__builtin_sqrt"))))
            return false;
    }
    return true;
}

bool model_extract(Model *model)
{
    Table *table = model->table;
    Extractor extractor = {.model = model, .table = table, .arena = model->arena};

    if (table->statements.count > 8 * MODEL_ATOM_LIMIT || !may_reorder_calls(model) ||
        !collect(&extractor, table->nest->body, NULL))
        return false;
    drop_dead(&extractor);
    FOR_EACH (var, table->assigned)
        if (type_is_scalar(var->type))
            localize(&extractor, var);
    if (extractor.drafts.count > MODEL_ATOM_LIMIT)
        return false;
    FOR_EACH (draft, extractor.drafts)
        add_atom(model, draft_at);
    FOR_EACH (atom, model->atoms)
        if (isl_set_is_bounded(atom->domain) != isl_bool_true)
            return false;
    return model->atoms.count > 0;
}
