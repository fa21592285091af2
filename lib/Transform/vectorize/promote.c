/* Scalar promotion. Memory whose address a loop does not change, and that nothing else in the loop
 * may conflict with, is loaded once and stored once:
 *
 *     while (c) s[i] += e;         =>   if (c) { t = s[i]; while (c) t += e; s[i] = t; }
 *     while (c) if (d) s[i] += e;  =>   while (c) if (d) { if (!held) t = s[i]; held = 1; t += e; }
 *                                       if (held) s[i] = t;
 *
 * So no load or store happens that the original would not make. */
#include "Dependence/members.h"
#include "Dependence/poly.h"
#include "Dependence/table.h"
#include "Transform/vectorize/scalar.h"

enum { REFERENCE_LIMIT = 400 };

typedef struct Reference {
    Expr *lvalue;
    bool is_write;
} Reference;

typedef VEC(Reference) References;

typedef struct Promotion {
    Arena *arena;
    Stmt *loop;
    const VarList *worthwhile;
    VarList assigned;
    References all;
    bool may_store;       /* nothing jumps past the place after the loop */
    Stmt *before, *after; /* the loop */
} Promotion;

static void collect_expr(Arena *arena, References *found, Expr *expr, bool only_certain);

static void collect_address(Arena *arena, References *found, Expr *lvalue, bool only_certain)
{
    for (; ir_is_memory(lvalue) && lvalue->arity > 0; lvalue = lvalue->arg[0]) {
        if (lvalue->kind == EXPR_INDEX)
            collect_expr(arena, found, lvalue->arg[1], only_certain);
        if (lvalue->arg[0]->type->kind == TYPE_POINTER) {
            collect_expr(arena, found, lvalue->arg[0], only_certain);
            return;
        }
    }
}

static size_t count_references(const References *references, const Expr *lvalue, bool only_writes)
{
    size_t count = 0;
    FOR_EACH (reference, *references)
        count += (reference.is_write || !only_writes) && ir_equal(reference.lvalue, lvalue);
    return count;
}

/* What both arms of a ?: load is certain too. */
static void collect_common(Arena *arena, References *found, const Expr *select)
{
    References arms[2] = {{0}, {0}};
    for (size_t i = 0; i < 2; i++)
        collect_expr(arena, &arms[i], select->arg[i + 1], true);
    FOR_EACH (reference, arms[0])
        if (count_references(&arms[1], reference.lvalue, false) > 0)
            PUSH(arena, *found, reference);
}

static void collect_expr(Arena *arena, References *found, Expr *expr, bool only_certain)
{
    if (expr->kind == EXPR_ADDRESS || ir_is_memory(expr)) {
        if (expr->kind != EXPR_ADDRESS)
            PUSH(arena, *found, (Reference){expr, false});
        collect_address(arena, found, expr->kind == EXPR_ADDRESS ? expr->arg[0] : expr,
                        only_certain);
        return;
    }
    for (size_t i = 0; i < (ir_branches(expr) && only_certain ? 1 : expr->arity); i++)
        collect_expr(arena, found, expr->arg[i], only_certain);
    if (only_certain && expr->kind == EXPR_SELECT)
        collect_common(arena, found, expr);
}

static void collect_own(Arena *arena, References *found, Stmt *stmt, bool only_certain)
{
    if (stmt->expr && stmt->kind != STMT_DECL && !(only_certain && stmt->tests_last))
        collect_expr(arena, found, stmt->expr, only_certain);
    if (stmt->target && !ir_scalar_target(stmt) && !ir_is_logged(stmt)) {
        Expr *target = ir_is_memory(stmt->target) ? stmt->target : stmt->target->arg[0];
        PUSH(arena, *found, (Reference){target, true});
        collect_address(arena, found, target, only_certain);
    }
}

static References all_references(Arena *arena, Stmt *root)
{
    References found = {0};
    StmtList stmts = ir_stmts_in(arena, root);
    FOR_EACH (stmt, stmts)
        collect_own(arena, &found, stmt, false);
    return found;
}

/* Those made whenever `block` is entered. */
static References certain_references(Arena *arena, Stmt *block)
{
    References found = {0};
    FOR_EACH (stmt, block->list) {
        if (!stmt->ordered)
            collect_own(arena, &found, stmt, true);
        if (ir_jumps_out(arena, stmt))
            break;
    }
    return found;
}

static const Array *array_of(const Expr *lvalue)
{
    const Access *note = lvalue->read ? lvalue->read : lvalue->write;
    return note ? note->array : NULL;
}

static bool at_different_offsets(const Promotion *p, Expr *a, Expr *b)
{
    Arena *arena = p->arena;
    PolyRules rules = {.arena = arena};
    Expr *first = ir_address(arena, a), *second = ir_address(arena, b);
    int64_t gap;

    return !ir_mentions_any(first, &p->assigned) && !ir_mentions_any(second, &p->assigned) &&
           poly_is_constant(
               poly_add(arena, poly_from(&rules, second, 0), -1, poly_from(&rules, first, 0)),
               &gap) &&
           (gap >= a->type->size || -gap >= b->type->size);
}

static bool are_disjoint(const Promotion *p, Expr *a, Expr *b)
{
    const Var *first = ir_root_var(a), *second = ir_root_var(b);

    if ((first && first->is_const) || (second && second->is_const))
        return true;
    if (first && second && first != second)
        return true;
    if (array_of(a) && array_of(b) && (array_of(a) != array_of(b) || members_differ(a, b)))
        return true;
    return at_different_offsets(p, a, b);
}

static bool conflicts(const Promotion *p, Expr *lvalue, bool is_written)
{
    FOR_EACH (other, p->all)
        if ((is_written || other.is_write) && !ir_equal(other.lvalue, lvalue) &&
            !are_disjoint(p, lvalue, other.lvalue))
            return true;
    return false;
}

static bool has_invariant_address(const Promotion *p, Expr *lvalue)
{
    References loads = {0};
    ExprList nodes = ir_subexprs(p->arena, lvalue);

    FOR_EACH (node, nodes)
        if (node->kind == EXPR_CALL && !ir_calls(node, BUILTIN_PURE))
            return false;
    if (ir_mentions_any(lvalue, &p->assigned))
        return false;
    collect_address(p->arena, &loads, lvalue, false);
    FOR_EACH (load, loads)
        if (count_references(&p->all, load.lvalue, true) > 0 || conflicts(p, load.lvalue, false))
            return false;
    return true;
}

static bool fits_scalar(const Expr *lvalue)
{
    const Var *root = ir_root_var(lvalue);
    return ir_is_memory(lvalue) && type_is_scalar(lvalue->type) &&
           lvalue->type->kind != TYPE_COMPLEX &&
           (lvalue->kind != EXPR_MEMBER || lvalue->field->bits < 0) && !(root && root->is_const);
}

static Var *scalar_for(Arena *arena, const Expr *lvalue)
{
    return ir_temporary(arena, lvalue->kind == EXPR_MEMBER ? lvalue->field->name : "element",
                        lvalue->type);
}

static void replace(const References *references, const Expr *lvalue, Expr *scalar)
{
    FOR_EACH (use, *references)
        if (ir_equal(use.lvalue, lvalue))
            *use.lvalue = *scalar;
}

static bool can_promote(const Promotion *p, Stmt *block, const References *certain, Expr *lvalue)
{
    bool is_written = count_references(&p->all, lvalue, true) > 0;
    if (!fits_scalar(lvalue) || !has_invariant_address(p, lvalue) ||
        conflicts(p, lvalue, is_written))
        return false;
    if (!is_written)
        return true;
    References inside = all_references(p->arena, block);
    return p->may_store && count_references(certain, lvalue, true) > 0 &&
           count_references(&inside, lvalue, false) == count_references(&p->all, lvalue, false);
}

/* Replaces what can be promoted within `block`, and appends the loads and the stores. */
static void promote_in(Promotion *p, Stmt *block, Stmt *loads, Stmt *stores)
{
    Arena *arena = p->arena;
    References certain = certain_references(arena, block);

    FOR_EACH (reference, certain) {
        Expr *lvalue = reference.lvalue;
        if (!ir_is_memory(lvalue) || count_references(&p->all, lvalue, false) == 0 ||
            (block != p->loop->body && !ir_mentions_any(lvalue, p->worthwhile)) ||
            !can_promote(p, block, &certain, lvalue))
            continue;
        lvalue = ir_clone_expr(arena, lvalue);
        Var *var = scalar_for(arena, lvalue);
        ir_append(arena, p->before,
                  ir_decl(arena, var, block == p->loop->body ? NULL : ir_long(arena, 0)));
        ir_append(arena, loads, ir_set(arena, var, lvalue));
        if (count_references(&p->all, lvalue, true) > 0)
            ir_append(arena, stores,
                      ir_assign(arena, ir_clone_expr(arena, lvalue), ir_var(arena, var)));
        References inside = all_references(arena, block);
        replace(&inside, lvalue, ir_var(arena, var));
        PUSH(arena, p->assigned, var);
        p->all = all_references(arena, p->loop);
    }
}

static bool promote_lazily(Stmt *block, void *data)
{
    Promotion *p = data;
    Arena *arena = p->arena;

    if (block->kind != STMT_BLOCK || block == p->loop->body || block->ordered)
        return !block->ordered && block->frequency != FREQUENCY_RARE;
    Stmt *loads = ir_block(arena), *stores = ir_block(arena);
    promote_in(p, block, loads, stores);
    if (loads->list.count == 0)
        return true;

    Var *held = ir_temporary(arena, "held", &type_bool);
    ir_append(arena, p->before, ir_decl(arena, held, ir_long(arena, 0)));
    ir_append(arena, loads, ir_set(arena, held, ir_long(arena, 1)));
    Stmt *first_time = ir_if(arena, ir_unary(arena, OP_NOT, ir_var(arena, held)), loads, NULL);
    first_time->frequency = FREQUENCY_RARE;
    StmtList rest = scope_take(block);
    ir_append(arena, block, first_time);
    FOR_EACH (stmt, rest)
        ir_append(arena, block, stmt);
    if (stores->list.count > 0)
        ir_append(arena, p->after, ir_if(arena, ir_var(arena, held), stores, NULL));
    p->all = all_references(arena, p->loop);
    return true;
}

/* Fails on calls that may touch memory. */
static bool survey(Promotion *p)
{
    StmtList stmts = ir_stmts_in(p->arena, p->loop);
    Stmt *exit = ir_early_exit(p->arena, p->loop);

    ExprList nodes = ir_exprs_in(p->arena, p->loop);
    FOR_EACH (node, nodes)
        if (ir_calls(node, BUILTIN_NONE))
            return false;
    p->may_store = true;
    FOR_EACH (stmt, stmts) {
        if (stmt->kind == STMT_EXPR)
            return false;
        p->may_store &= !stmt->ordered && !(exit && stmt->kind == STMT_GOTO);
    }
    p->assigned = ir_assigned_vars(p->arena, p->loop);
    p->all = all_references(p->arena, p->loop);
    return p->all.count <= REFERENCE_LIMIT;
}

static Stmt *promoted(Arena *arena, Stmt *loop, bool surely_runs, const VarList *worthwhile)
{
    Promotion p = {arena, loop, worthwhile, .before = ir_block(arena), .after = ir_block(arena)};
    Expr *test = ir_clone_expr(arena, surely_runs || loop->tests_last ? NULL : loop->expr);
    Stmt *loads = ir_block(arena);

    if (loop->ordered || !survey(&p))
        return loop;
    promote_in(&p, loop->body, loads, p.after);
    if (worthwhile->count > 0)
        ir_walk(loop->body, promote_lazily, &p);
    if (p.before->list.count == 0)
        return loop;
    ir_append(arena, p.before, loads);
    ir_append(arena, p.before, loop);
    ir_append(arena, p.before, p.after);
    if (!test || loads->list.count == 0)
        return p.before;
    Stmt *guard = ir_if(arena, test, p.before, NULL);
    guard->frequency = 1;
    return guard;
}

void promote_memory(Arena *arena, Stmt *block, const VarList *worthwhile)
{
    for (size_t i = 0; block && i < block->list.count; i++) {
        Stmt *stmt = block->list.at[i];
        if (stmt->ordered)
            continue;
        promote_memory(arena, stmt->kind == STMT_BLOCK ? stmt : stmt->body, worthwhile);
        promote_memory(arena, stmt->other, worthwhile);
        if (stmt->kind != STMT_LOOP)
            continue;
        scope_narrow(arena, stmt->body);
        block->list.at[i] = promoted(arena, stmt, trips_constant(arena, block, i) > 0, worthwhile);
    }
}

ExprList promote_steady_loads(Arena *arena, Stmt *loop, Stmt *block, const Var *counter)
{
    Promotion p = {arena, loop, .assigned = {0}};
    References certain = certain_references(arena, block);
    ExprList loads = {0};

    if (!survey(&p))
        return loads;
    VarList others = {0};
    FOR_EACH (var, p.assigned)
        if (var != counter)
            PUSH(arena, others, var);
    FOR_EACH (load, certain)
        if (fits_scalar(load.lvalue) && ir_mentions(load.lvalue, counter) &&
            !ir_loads(ir_address(arena, load.lvalue)) && !ir_mentions_any(load.lvalue, &others) &&
            count_references(&p.all, load.lvalue, true) == 0 && !conflicts(&p, load.lvalue, false))
            PUSH(arena, loads, load.lvalue);
    return loads;
}

/* The loads of `lvalue` from block[first] on, for as long as it surely keeps its value. */
static References loads_while_unchanged(Arena *arena, const Stmt *block, size_t first, Expr *lvalue)
{
    References loads = {0};

    for (size_t i = first; i < block->list.count; i++) {
        Stmt *stmt = block->list.at[i];
        Promotion p = {arena, stmt, .assigned = {0}};
        if (stmt->kind == STMT_LABEL || !survey(&p))
            break;
        bool changes = !has_invariant_address(&p, lvalue) || conflicts(&p, lvalue, false) ||
                       count_references(&p.all, lvalue, true) > 0;
        FOR_EACH (use, p.all)
            if (!use.is_write && (!changes || stmt->kind == STMT_ASSIGN) &&
                ir_equal(use.lvalue, lvalue))
                PUSH(arena, loads, use);
        if (changes)
            break;
    }
    return loads;
}

static bool share_loads(Stmt *block, void *arena)
{
    Stmt original = {.list = scope_take(block)};

    for (size_t i = 0; i < original.list.count; i++) {
        Stmt *stmt = original.list.at[i];
        References own = {0};
        if (stmt->kind != STMT_LOOP && !stmt->ordered && original.list.count <= REFERENCE_LIMIT)
            collect_own(arena, &own, stmt, true);
        FOR_EACH (reference, own) {
            Expr *lvalue = ir_clone_expr(arena, reference.lvalue);
            if (!fits_scalar(lvalue) ||
                (reference.is_write &&
                 (reference.lvalue != stmt->target || ir_loads(ir_address(arena, lvalue)))))
                continue;
            References loads =
                loads_while_unchanged(arena, &original, i + reference.is_write, lvalue);
            if (loads.count + reference.is_write < 2)
                continue;
            Var *var = scalar_for(arena, lvalue);
            replace(&loads, lvalue, ir_var(arena, var));
            ir_append(arena, block, ir_decl(arena, var, reference.is_write ? stmt->expr : lvalue));
            stmt->expr = reference.is_write ? ir_var(arena, var) : stmt->expr;
        }
        ir_append(arena, block, stmt);
    }
    return !block->ordered;
}

void promote_repeats(Arena *arena, Stmt *block)
{
    ir_walk(block, share_loads, arena);
}
