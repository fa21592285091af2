/* Moves invariants out of a nest. Loads are hoisted one level a round, as `m->rows[0]` has a fixed
 * address only once `m->rows` is a variable. */
#include "Dependence/hoist.h"

#include "Dependence/faults.h"
#include "Dependence/symbols.h"
#include "IR/query.h"

enum { CONSTANT_BYTES_LIMIT = 1 << 14, ROUND_LIMIT = 8 };

static void make_memory(Table *table, Var *scalar)
{
    Arena *arena = table->arena;
    Nest *nest = table->nest;
    Var *array = arena_copy(arena, scalar, sizeof *scalar);
    StmtList stmts = ir_stmts_in(arena, nest->body);

    array->type = type_array(arena, scalar->type, 1);
    array->init = NULL;
    FOR_EACH (stmt, stmts)
        if (stmt->kind == STMT_DECL && stmt->var == scalar)
            stmt->var = array;
    FOR_EACH (var, nest->live_out)
        if (var == scalar)
            *var_at = array;
    ir_substitute(arena, nest->body, scalar,
                  ir_index(arena, ir_var(arena, array), ir_long(arena, 0)));
}

static bool holds_pointers(const Type *type)
{
    FOR_EACH (field, type->fields)
        if (holds_pointers(field.type))
            return true;
    return type->kind == TYPE_POINTER || (type->kind == TYPE_ARRAY && holds_pointers(type->base));
}

static void find_constants(Table *table)
{
    ExprList exprs = ir_exprs_in(table->arena, table->nest->body);
    VarList addressed = {0};

    FOR_EACH (expr, exprs)
        if (expr->kind == EXPR_ADDRESS && ir_root_var(expr->arg[0]))
            vars_add(table->arena, &addressed, ir_root_var(expr->arg[0]));
    FOR_EACH (expr, exprs)
        if (expr->kind == EXPR_VAR && expr->var->init && !type_is_scalar(expr->type) &&
            expr->type->size <= CONSTANT_BYTES_LIMIT && !holds_pointers(expr->type) &&
            !vars_contain(&addressed, expr->var))
            vars_add(table->arena, &table->constants, expr->var);
}

static Expr *hoisted(Table *table, Expr *definition, const char *name)
{
    Symbol *found = NULL;
    FOR_EACH (symbol, table->symbols)
        if (ir_equal(symbol->definition, definition))
            found = symbol;
    if (!found) {
        found = symbol_new(table, SYMBOL_INVARIANT, NULL, name, definition->type);
        found->definition = definition;
    }
    Expr *use = ir_var(table->arena, found->var);
    use->location = definition->location;
    return use;
}

static Expr *hoist_literal(Expr *expr, void *data)
{
    Table *table = data;
    Arena *arena = table->arena;
    if (expr->kind == EXPR_FUNCTION)
        return hoisted(table, expr, arena_printf(arena, "%s_address", expr->function->name));
    if (expr->kind != EXPR_STRING)
        return expr;
    Expr *first = ir_address(arena, ir_index(arena, expr, ir_long(arena, 0)));
    Expr *pointer = ir_cast(arena, type_pointer(arena, expr->type), hoisted(table, first, "text"));
    return ir_index(arena, pointer, ir_long(arena, 0));
}

/* The strings that are printed stay as they are, since only rank 0 uses them. */
static void hoist_literals(Table *table, Stmt *stmt)
{
    Expr *expr = stmt->expr;
    if (ir_calls(expr, BUILTIN_PRINT)) {
        for (size_t i = 0; i < expr->arity; i++)
            if (expr->arg[i]->type->kind != TYPE_POINTER)
                expr->arg[i] = ir_rewrite_expr(expr->arg[i], hoist_literal, table);
    } else {
        stmt->target = ir_rewrite_expr(stmt->target, hoist_literal, table);
        stmt->expr = ir_rewrite_expr(expr, hoist_literal, table);
    }
}

/* The variables that an address is computed from, short of those behind a load. */
static void add_origins(Arena *arena, const Expr *expr, VarList *origins)
{
    if (expr->kind == EXPR_VAR)
        vars_add(arena, origins, expr->var);
    for (size_t i = 0; i < expr->arity; i++) {
        const Expr *arg = expr->arg[i];
        bool is_pointer = arg->type->kind == TYPE_POINTER;
        if (expr->kind == EXPR_ADDRESS ||
            (is_pointer ? !ir_is_memory(arg) : !type_is_scalar(arg->type)))
            add_origins(arena, arg, origins);
    }
}

typedef struct Round {
    Table *table;
    VarList written; /* origins of stores */
    ExprList stores; /* the lvalues of assignments */
    bool changed;
} Round;

static void add_call_stores(Round *round, const Expr *call)
{
    for (size_t i = 0; i < call->arity; i++)
        if (ir_effect(call, i).writes && !ir_is_memory(call->arg[i]))
            add_origins(round->table->arena, call->arg[i], &round->written);
}

static void find_stores(Round *round, StmtList stmts)
{
    Arena *arena = round->table->arena;
    FOR_EACH (stmt, stmts) {
        if (stmt->kind == STMT_ASSIGN && !ir_scalar_target(stmt)) {
            PUSH(arena, round->stores, stmt->target);
            add_origins(arena, stmt->target, &round->written);
        }
        ExprList exprs = ir_subexprs(arena, stmt->expr);
        FOR_EACH (expr, exprs)
            if (expr->kind == EXPR_CALL)
                add_call_stores(round, expr);
    }
    for (size_t i = 0; i < round->written.count; i++)
        FOR_EACH (stmt, stmts)
            if (ir_scalar_target(stmt) == round->written.at[i] && !ir_is_memory(stmt->expr))
                add_origins(arena, stmt->expr, &round->written);
}

static bool is_fixed(const Round *round, const Expr *expr)
{
    for (size_t i = 0; i < expr->arity; i++)
        if (!is_fixed(round, expr->arg[i]))
            return false;
    if (expr->kind == EXPR_STRING)
        return false;
    if (expr->kind == EXPR_VAR)
        return !vars_contain(&round->table->assigned, expr->var) &&
               !table_is_constant(round->table, expr->var);
    return expr->kind != EXPR_CALL &&
           (expr->kind != EXPR_CAST || expr->arg[0]->type->kind != TYPE_FLOAT);
}

/* `Grid *g = model->grid;` would hide an invariant behind an assigned variable. */
static void propagate_copies(Round *round, StmtList stmts)
{
    Table *table = round->table;
    VarList declared = ir_declared_vars(table->arena, table->nest->body);
    FOR_EACH (stmt, stmts) {
        Var *var = ir_scalar_target(stmt);
        size_t assignments = 0;
        if (!var || var->type->kind != TYPE_POINTER || !vars_contain(&declared, var) ||
            ir_loads(stmt->expr) || !is_fixed(round, stmt->expr))
            continue;
        FOR_EACH (other, stmts)
            assignments += ir_scalar_target(other) == var;
        if (assignments > 1)
            continue;
        Expr *value = stmt->expr;
        *stmt = (Stmt){.kind = STMT_BLOCK};
        ir_substitute(table->arena, table->nest->body, var, value);
        round->changed = true;
    }
}

bool hoist_is_indexed(const Table *table, const Var *pointer)
{
    ExprList exprs = ir_exprs_in(table->arena, table->nest->body);
    int others = 0;
    FOR_EACH (expr, exprs) {
        const Expr *record = expr->kind == EXPR_MEMBER ? expr->arg[0] : NULL;
        if (record && record->kind == EXPR_INDEX && ir_is_int(record->arg[1], 0))
            record = record->arg[0];
        others += expr->kind == EXPR_VAR && expr->var == pointer;
        others -= record && record->kind == EXPR_VAR && record->var == pointer;
    }
    return others > 0;
}

/* Only a guess: a wrong one costs the guard, not the result. */
static bool seems_unwritten(const Round *round, const Expr *load)
{
    Arena *arena = round->table->arena;
    VarList origins = {0};
    add_origins(arena, load, &origins);
    FOR_EACH (origin, origins)
        if (vars_contain(&round->written, origin)) {
            if (load->kind != EXPR_MEMBER || hoist_is_indexed(round->table, origin))
                return false;
            FOR_EACH (store, round->stores)
                for (const Expr *part = load; part->kind == EXPR_MEMBER; part = part->arg[0])
                    if (store->kind == EXPR_MEMBER && store->field == part->field)
                        return false;
        }
    return true;
}

static const char *name_for(Arena *arena, const Expr *load)
{
    if (load->kind == EXPR_MEMBER)
        return arena_printf(arena, "%s_%s", name_for(arena, load->arg[0]), load->field->name);
    return load->kind == EXPR_VAR ? load->var->name
           : load->arity > 0      ? name_for(arena, load->arg[0])
                                  : "value";
}

/* Whether `place` is a pointer in a struct of which the nest only ever names members. */
static bool is_lone_member(const Round *round, Expr *place)
{
    if (place->kind != EXPR_MEMBER || place->type->kind != TYPE_POINTER || !is_fixed(round, place))
        return false;
    const Expr *record = place->arg[0];
    const Expr *origin =
        record->kind == EXPR_INDEX && ir_is_int(record->arg[1], 0) ? record->arg[0] : record;
    ExprList exprs = ir_exprs_in(round->table->arena, round->table->nest->body);
    FOR_EACH (expr, exprs)
        if (expr->kind == EXPR_ADDRESS && ir_equal(expr->arg[0], place))
            return false;
    FOR_EACH (symbol, round->table->symbols) /* an earlier round took it to be unwritten */
        if (ir_equal(symbol->definition, place))
            return false;
    return !record->type->is_union && origin->kind == EXPR_VAR &&
           !hoist_is_indexed(round->table, origin->var);
}

typedef struct Promotion {
    Arena *arena;
    Expr *place;
    Var *var;
} Promotion;

static Expr *use_variable(Expr *expr, void *data)
{
    const Promotion *promotion = data;
    return ir_equal(expr, promotion->place) ? ir_var(promotion->arena, promotion->var) : expr;
}

/* Keeps grid->u in a variable, so that swapping it with grid->v is like swapping two variables. It
 * is stored only if it has changed, since a loop of no iterations may have no grid. */
static void promote_member(Table *table, const Expr *member)
{
    Arena *arena = table->arena;
    Stmt *body = table->nest->body;
    Expr *place = ir_clone_expr(arena, member);
    Var *var = ir_temporary(arena, name_for(arena, place), place->type);
    Expr *first = hoisted(table, place, arena_printf(arena, "first_%s", var->name));
    StmtList rest = body->list;

    table_symbol(table, first->var)->is_rewritten = true;
    ir_rewrite(body, use_variable, &(Promotion){arena, place, var});
    body->list = (StmtList){0};
    ir_append(arena, body, ir_decl(arena, var, NULL));
    ir_append(arena, body, ir_set(arena, var, first));
    FOR_EACH (stmt, rest)
        ir_append(arena, body, stmt);
    PUSH(arena, table->assigned, var);
    PUSH(arena, table->nest->live_out, var);
    PUSH(arena, table->write_back,
         ir_if(arena, ir_binary(arena, OP_NE, ir_var(arena, var), ir_clone_expr(arena, first)),
               ir_assign(arena, ir_clone_expr(arena, place), ir_var(arena, var)), NULL));
}

static void promote_members(Round *round, StmtList stmts)
{
    FOR_EACH (stmt, stmts)
        if (stmt->kind == STMT_ASSIGN && is_lone_member(round, stmt->target)) {
            promote_member(round->table, stmt->target);
            round->changed = true;
        }
}

/* In a[0][j] beside a[i][j], a[0] may be any a[i]. As an array of its own it would fail the guard.
 */
static bool is_one_of_many_rows(const Round *round, const Expr *load)
{
    if (load->kind != EXPR_INDEX || load->type->kind != TYPE_POINTER)
        return false;
    ExprList exprs = ir_exprs_in(round->table->arena, round->table->nest->body);
    FOR_EACH (other, exprs)
        if (other->kind == EXPR_INDEX && ir_equal(other->arg[0], load->arg[0]) &&
            !is_fixed(round, other->arg[1]))
            return true;
    return false;
}

static void hoist_loads(Round *round, Expr **place, bool is_read)
{
    Expr *expr = *place;
    Arena *arena = round->table->arena;
    if (!expr)
        return;
    if (is_read && ir_is_memory(expr) && type_is_scalar(expr->type) &&
        !(expr->kind == EXPR_MEMBER && expr->field->bits >= 0) && is_fixed(round, expr) &&
        !ir_loads(ir_address(arena, expr)) && seems_unwritten(round, expr) &&
        !is_one_of_many_rows(round, expr)) {
        const char *suffix = expr->kind == EXPR_MEMBER ? "" : "_value";
        *place =
            hoisted(round->table, expr, arena_printf(arena, "%s%s", name_for(arena, expr), suffix));
        round->changed = true;
        return;
    }
    for (size_t i = 0; i < expr->arity; i++)
        hoist_loads(round, &expr->arg[i], expr->kind != EXPR_ADDRESS);
}

/* `i < 1e6` becomes a comparison of integers, for bounds up to which every integer is exact. */
static void hoist_real_bound(Table *table, Stmt *loop)
{
    Arena *arena = table->arena;
    Expr *test = loop->expr;
    if (!test || (test->op != OP_LT && test->op != OP_LE) || test->arg[0]->kind != EXPR_CAST)
        return;
    Expr *counter = test->arg[0]->arg[0], *real = test->arg[1];
    const Type *type = real->type;
    /* Computing it may raise flags and set errno, as only the outermost loop is sure to do. */
    bool is_safe = real->arity == 0 || (loop == table->nest->loop && !loop->tests_last);
    if (type->kind != TYPE_FLOAT || type->size > type_double.size ||
        counter->type->kind != TYPE_INT || !is_safe || ir_loads(real) ||
        ir_mentions_any(real, &table->assigned))
        return;

    Expr *value = hoisted(table, ir_cast(arena, &type_double, real), "real_bound");
    Function *rounding = ir_builtin(arena, test->op == OP_LT ? "__builtin_ceil" : "__builtin_floor",
                                    BUILTIN_PURE, &type_double);
    Expr *exact = ir_long(arena, INT64_C(1) << (type->size == type_double.size ? 52 : 23));
    Expr *fits = ir_binary(arena, OP_LOGICAL_AND, ir_binary(arena, OP_GE, value, ir_long(arena, 0)),
                           ir_binary(arena, OP_LE, value, exact));
    /* Unlike the other comparisons, this one raises no flag on a NaN. */
    fits = ir_binary(arena, OP_LOGICAL_AND, ir_binary(arena, OP_EQ, value, value), fits);
    Expr *whole = ir_cast(arena, &type_long, IR_CALL(arena, rounding, value));
    Expr *bound = hoisted(
        table, ir_clone_expr(arena, ir_select(arena, fits, whole, ir_long(arena, 0))), "bound");
    PUSH(arena, table->conditions, ir_clone_expr(arena, fits));
    loop->expr = ir_binary(arena, test->op, counter, bound);
}

static void find_inputs(Table *table)
{
    Arena *arena = table->arena;
    Nest *nest = table->nest;
    Stmt *whole = ir_block(arena);

    FOR_EACH (assumption, nest->assumptions)
        ir_append(arena, whole, ir_eval(arena, assumption));
    ir_append(arena, whole, nest->body);
    table->free = ir_free_vars(arena, whole);
    /* A variable that the nest may leave alone must come back as it went in. */
    FOR_EACH (var, nest->live_out)
        ir_append(arena, whole, ir_eval(arena, ir_var(arena, var)));
    VarList exposed = scalars_exposed(arena, whole);
    FOR_EACH (var, table->free)
        if (type_is_scalar(var->type) ? vars_contain(&exposed, var)
                                      : !table_is_constant(table, var))
            PUSH(arena, table->inputs, var);
}

void hoist_variables(Table *table)
{
    Nest *nest = table->nest;
    FOR_EACH (scalar, nest->addressed)
        make_memory(table, scalar);
    nest->addressed = (VarList){0};
    table->assigned = ir_assigned_vars(table->arena, nest->body);
    find_constants(table);
    find_inputs(table);
}

void hoist_invariants(Table *table)
{
    Nest *nest = table->nest;
    hoist_variables(table);
    StmtList stmts = ir_stmts_in(table->arena, nest->body);
    FOR_EACH (stmt, stmts)
        if (stmt->expr && stmt->kind != STMT_DECL)
            hoist_literals(table, stmt);
    FOR_EACH (assumption, nest->assumptions)
        PUSH(table->arena, table->conditions,
             ir_rewrite_expr(ir_clone_expr(table->arena, assumption), hoist_literal, table));

    for (int i = 0; i < ROUND_LIMIT; i++) {
        Round round = {.table = table};
        propagate_copies(&round, stmts);
        if (nest->in_order && !round.changed)
            promote_members(&round, stmts);
        find_stores(&round, stmts);
        FOR_EACH (stmt, stmts)
            if (stmt->kind != STMT_DECL) {
                hoist_loads(&round, &stmt->target, false);
                hoist_loads(&round, &stmt->expr, true);
            }
        if (!round.changed)
            break;
    }
    FOR_EACH (stmt, stmts)
        if (stmt->kind == STMT_LOOP)
            hoist_real_bound(table, stmt);
    faults_keep(table);
}
