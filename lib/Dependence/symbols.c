/* The table's symbols, and the questions that passes ask of a finished table. */
#include "Dependence/symbols.h"

#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>

static Symbol *add_symbol(Table *table, SymbolKind kind, Loop *scope, Var *var)
{
    const char *name = var->name;
    FOR_EACH (other, table->symbols)
        if (g_str_equal(other->var->name, var->name))
            name = arena_printf(table->arena, "%s_%zu", var->name, table->symbols.count);
    Symbol *symbol = NEW(table->arena, Symbol, .kind = kind, .var = var, .scope = scope);
    symbol->id = isl_id_alloc(table->isl, name, symbol);
    PUSH(table->arena, table->symbols, symbol);
    g_hash_table_insert(table->index, var, symbol);
    return symbol;
}

Symbol *symbol_new(Table *table, SymbolKind kind, Loop *scope, const char *name, const Type *type)
{
    return add_symbol(table, kind, scope, ir_temporary(table->arena, name, type));
}

Symbol *table_symbol(const Table *table, const Var *var)
{
    return g_hash_table_lookup(table->index, var);
}

Symbol *table_parameter(Table *table, Var *var)
{
    Symbol *symbol = table_symbol(table, var);
    return symbol ? symbol : add_symbol(table, SYMBOL_INVARIANT, NULL, var);
}

Location access_location(const Access *access)
{
    return access->expr->location.file ? access->expr->location : access->statement->stmt->location;
}

bool loop_contains(const Loop *outer, const Loop *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner == outer;
}

/* Summarizes the symbols of `value` in `summary`: the least known kind, and the innermost scope. */
static void summarize(const Table *table, const Expr *value, Symbol *summary)
{
    for (size_t i = 0; i < value->arity; i++)
        summarize(table, value->arg[i], summary);
    const Symbol *symbol = value->kind == EXPR_VAR ? table_symbol(table, value->var) : NULL;
    if (!symbol)
        return;
    summary->kind = MAX(summary->kind, symbol->kind);
    if (loop_contains(summary->scope, symbol->scope))
        summary->scope = symbol->scope;
}

static Symbol summary_of(const Table *table, const Expr *value)
{
    Symbol summary = {.kind = SYMBOL_INVARIANT};
    summarize(table, value, &summary);
    return summary;
}

bool table_is_invariant(const Table *table, const Expr *value)
{
    return summary_of(table, value).kind == SYMBOL_INVARIANT &&
           !ir_mentions_any(value, &table->assigned);
}

bool table_is_opaque(const Table *table, const Expr *value)
{
    return summary_of(table, value).kind == SYMBOL_OPAQUE;
}

bool table_is_constant(const Table *table, const Var *var)
{
    return vars_contain(&table->constants, var);
}

Symbol *symbol_for(Table *table, Expr *value)
{
    if (value->kind == EXPR_VAR && type_is_integer(value->type))
        return table_parameter(table, value->var);
    FOR_EACH (symbol, table->symbols)
        if (ir_equal(symbol->definition, value) && type_is_integer(symbol->var->type))
            return symbol;
    /* An unsigned constant beyond the range of a long would not pass the guard. */
    bool invariant = table_is_invariant(table, value) && value->kind != EXPR_INT;
    Symbol *symbol = symbol_new(table, invariant ? SYMBOL_INVARIANT : SYMBOL_OPAQUE,
                                summary_of(table, value).scope, invariant ? "fixed" : "unknown",
                                value->type->kind == TYPE_POINTER ? &type_long : value->type);
    symbol->definition = value;
    return symbol;
}

__isl_give isl_pw_aff *table_parameter_value(const Symbol *symbol)
{
    isl_set *anywhere = isl_set_universe(isl_space_unit(isl_id_get_ctx(symbol->id)));
    return isl_pw_aff_param_on_domain_id(anywhere, isl_id_copy(symbol->id));
}

__isl_give isl_pw_aff *symbol_affine(Symbol *symbol)
{
    symbol->is_parameter = true;
    return table_parameter_value(symbol);
}

Symbol *symbol_of_parameter(__isl_keep isl_set *set, int position)
{
    isl_id *id = isl_set_get_dim_id(set, isl_dim_param, position);
    Symbol *symbol = isl_id_get_user(id);
    isl_id_free(id);
    return symbol;
}

__isl_give isl_set *table_project(__isl_take isl_set *set, const Loop *scope, const Symbol *kept)
{
    for (int i = isl_set_dim(set, isl_dim_param) - 1; set && i >= 0; i--) {
        const Symbol *symbol = symbol_of_parameter(set, i);
        if (symbol != kept && symbol->kind != SYMBOL_INVARIANT &&
            loop_contains(scope, symbol->scope))
            set = isl_set_project_out(set, isl_dim_param, i, 1);
    }
    return set;
}

bool table_has_opaque(__isl_keep isl_set *set)
{
    for (int i = 0; i < isl_set_dim(set, isl_dim_param); i++)
        if (symbol_of_parameter(set, i)->kind == SYMBOL_OPAQUE &&
            isl_set_involves_dims(set, isl_dim_param, i, 1) != isl_bool_false)
            return true;
    return !set;
}

bool table_refuse_error(isl_ctx *isl, Refusal *refusal, Location location)
{
    /* Once the budget is gone, later calls fail in other ways. */
    isl_val *probe = isl_val_zero(isl);
    bool exhausted = !probe;
    isl_val_free(probe);
    return exhausted ? refuse(refusal, REASON_LIMIT, location, "analysis effort")
                     : refuse(refusal, REASON_INTERNAL, location, "dependence analysis");
}

bool table_chases(const Table *table)
{
    return table->chased.count + table->nest->followed.count > 0;
}

bool table_needs_checks(const Table *table)
{
    return table->traps.count > 0 || table_chases(table);
}

Loop *table_loop(const Table *table, const Stmt *loop)
{
    FOR_EACH (known, table->loops)
        if (known->stmt == loop)
            return known;
    return NULL;
}

int64_t table_constant_trips(const Table *table, const Loop *loop)
{
    PolyRules rules = {.arena = table->arena};
    int64_t trips;
    if (!loop->end)
        return -1;
    Expr *difference = ir_binary(table->arena, OP_SUB, loop->end, loop->first);
    return poly_is_constant(poly_from(&rules, difference, 0), &trips) ? MAX(trips, 0) : -1;
}

VarList table_live_after(const Table *table, const Loop *loop)
{
    Stmt *body = table->nest->body;
    VarList used = ir_free_vars(table->arena, loop->stmt), live = {0};
    VarList read = scalars_read_after(table->arena, body, loop->stmt);

    FOR_EACH (var, used)
        if (vars_contain(&table->nest->live_out, var) ||
            (type_is_scalar(var->type) ? vars_contain(&read, var)
                                       : ir_count_uses(body, var) > ir_count_uses(loop->stmt, var)))
            PUSH(table->arena, live, var);
    return live;
}

Statement *table_statement(const Table *table, const Stmt *stmt)
{
    return g_hash_table_lookup(table->index, stmt);
}

/* { S[counters] -> range }, from a set that has the counters as parameters. */
static __isl_give isl_map *by_instance(const Statement *statement, __isl_take isl_set *range)
{
    isl_map *map = isl_map_from_range(range);
    for (const Loop *loop = statement->loop; loop; loop = loop->parent) {
        int position = isl_map_find_dim_by_id(map, isl_dim_param, loop->counter->id);
        map = position < 0 ? isl_map_insert_dims(map, isl_dim_in, 0, 1)
                           : isl_map_move_dims(map, isl_dim_in, 0, isl_dim_param, position, 1);
    }
    isl_set *pairs = table_project(isl_map_wrap(map), NULL, NULL);
    return isl_map_set_tuple_id(isl_map_coalesce(isl_set_unwrap(pairs)), isl_dim_in,
                                isl_id_copy(statement->id));
}

__isl_give isl_set *table_domain(const Table *table, const Statement *statement)
{
    (void)table;
    return isl_map_domain(
        by_instance(statement, isl_set_from_params(isl_set_copy(statement->domain))));
}

__isl_give isl_map *table_relation(const Table *table, const Access *access)
{
    (void)table;
    return by_instance(access->statement, isl_set_copy(access->elements));
}

static Expr *close_expr(Expr *expr, void *data)
{
    const Table *table = data;
    if (expr->kind == EXPR_VAR && expr->value && !table_is_opaque(table, expr->value))
        return ir_clone_expr(table->arena, expr->value);
    /* Subscripts in long arithmetic are the ones that compilers can follow. */
    if (expr->kind == EXPR_INDEX)
        expr->arg[1] = poly_expr(table->arena,
                                 poly_from(&(PolyRules){.arena = table->arena}, expr->arg[1], 64));
    return expr;
}

Expr *table_closed_form(const Table *table, const Expr *expr)
{
    return ir_rewrite_expr(ir_clone_expr(table->arena, expr), close_expr, (void *)table);
}

isl_set *table_keep(Table *table, __isl_take isl_set *set)
{
    PUSH(table->arena, table->kept, set);
    return set;
}

__isl_null Table *table_free(Table *table)
{
    if (!table)
        return NULL;
    FOR_EACH (symbol, table->symbols) {
        isl_id_free(symbol->id);
        isl_set_free(symbol->range);
    }
    FOR_EACH (loop, table->loops) {
        isl_set_free(loop->entry);
        isl_set_free(loop->domain);
        isl_set_free(loop->holds);
    }
    FOR_EACH (statement, table->statements) {
        isl_id_free(statement->id);
        isl_set_free(statement->domain);
        FOR_EACH (access, statement->accesses) {
            isl_set_free(access->elements);
            isl_set_free(access->domain);
        }
    }
    FOR_EACH (array, table->arrays)
        isl_id_free(array->id);
    FOR_EACH (assumption, table->assumptions)
        isl_set_free(assumption.subscripts);
    FOR_EACH (set, table->kept)
        isl_set_free(set);
    g_hash_table_unref(table->index);
    return NULL;
}
