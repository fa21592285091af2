/* Whether a count spans rows is a guess, and a wrong one fails the guard. */
#include "Dependence/flat.h"

#include "Dependence/symbols.h"

static Poly expanded(Arena *arena, Expr *value)
{
    return poly_from(&(PolyRules){.arena = arena}, value, 64);
}

static size_t degree(Poly poly)
{
    size_t most = 0;
    FOR_EACH (term, poly)
        most = MAX(most, term.factors.count);
    return most;
}

static bool shares_variable(Arena *arena, Expr *a, const Expr *b)
{
    VarList vars = ir_free_vars(arena, ir_eval(arena, a));
    return b && ir_mentions_any(b, &vars);
}

static bool is_larger_product(Arena *arena, Expr *count, Expr *length)
{
    return degree(expanded(arena, count)) > degree(expanded(arena, length)) &&
           shares_variable(arena, length, count);
}

/* Whether `count` is a lone variable, like `size`. It might also be the width of padded rows,
 * unless some loop runs to the rows' length; or their number, if a loop around others runs to it.
 */
static bool is_total(const Table *table, Expr *count, Expr *length)
{
    Arena *arena = table->arena;
    Poly poly = expanded(arena, count);
    bool is_dense = false;

    if (poly.count != 1 || degree(poly) != 1 || shares_variable(arena, length, count))
        return false;
    FOR_EACH (loop, table->loops) {
        if (loop->parent && loop->stmt->source && shares_variable(arena, count, loop->parent->end))
            return false;
        is_dense |= shares_variable(arena, length, loop->end);
    }
    return is_dense;
}

/* NULL unless each term of `count` is a multiple of `length`. */
static Expr *exact_quotient(Arena *arena, Expr *count, Term length)
{
    Poly rows = expanded(arena, count);
    FOR_EACH (term, rows) {
        if (term.coefficient % length.coefficient != 0 ||
            !poly_divide_factors(arena, term.factors, length.factors, &term_at->factors))
            return NULL;
        term_at->coefficient /= length.coefficient;
    }
    return poly_expr(arena, rows);
}

Expr *flat_count_rows(Table *table, Expr *count, Term length)
{
    Arena *arena = table->arena;
    Expr *row = poly_term_expr(arena, length), *zero = ir_long(arena, 0);

    if (length.coefficient <= 0 || length.factors.count == 0 || !table_is_invariant(table, count) ||
        !(is_larger_product(arena, count, row) || is_total(table, count, row)))
        return NULL;
    Expr *rows = exact_quotient(arena, count, length); /* isl knows nothing of any other */
    PUSH(arena, table->conditions, ir_binary(arena, OP_GT, row, zero));
    if (rows)
        return rows;
    PUSH(arena, table->conditions,
         ir_binary(arena, OP_EQ, ir_binary(arena, OP_REM, count, row), zero));
    return ir_clone_expr(arena, ir_binary(arena, OP_DIV, count, row));
}

static __isl_give isl_set *subscript_alone(const Access *access, size_t d)
{
    int rank = isl_set_dim(access->addressed, isl_dim_set);
    isl_set *line =
        isl_set_project_out(isl_set_copy(access->addressed), isl_dim_set, d + 1, rank - d - 1);
    return isl_set_project_out(line, isl_dim_set, 0, d);
}

static bool is_constant(const Access *access, size_t d)
{
    isl_set *values = isl_set_project_out_all_params(subscript_alone(access, d));
    bool holds = isl_set_is_singleton(values) == isl_bool_true;
    isl_set_free(values);
    return holds;
}

static bool involves(__isl_take isl_set *set, const Symbol *symbol)
{
    int position = isl_set_find_dim_by_id(set, isl_dim_param, symbol->id);
    bool found =
        position >= 0 && isl_set_involves_dims(set, isl_dim_param, position, 1) == isl_bool_true;
    isl_set_free(set);
    return found;
}

static bool moves_with(const Access *access, size_t d, const Loop *loop)
{
    return involves(isl_set_gist_params(subscript_alone(access, d), isl_set_copy(access->domain)),
                    loop->counter);
}

static bool is_bounded_by(const Access *access, size_t d, const Symbol *invariant)
{
    isl_set *line = table_project(subscript_alone(access, d), NULL, NULL);
    return involves(isl_set_drop_constraints_not_involving_dims(line, isl_dim_set, 0, 1),
                    invariant);
}

/* Whether `invariant` bounds subscript `d` in one fixed row alone, like `source` in a[source]. */
static bool reaches_from_one_row(const Array *array, size_t d, const Symbol *invariant)
{
    bool found = false;
    FOR_EACH (factor, array->lengths.at[d - array->row_dims - 1].factors)
        if (ir_mentions(factor, invariant->var))
            return false;
    FOR_EACH (access, array->accesses)
        if (is_bounded_by(access, d, invariant)) {
            if (!is_constant(access, d - 1))
                return false;
            found = true;
        }
    return found;
}

bool table_mixes_shapes(const Table *table)
{
    FOR_EACH (array, table->arrays)
        for (size_t d = 1; array->written && !array->is_local && d < array->strides.count; d++)
            FOR_EACH (symbol, table->symbols)
                if (array->lengths.at[d - 1].factors.count > 0 && symbol->is_parameter &&
                    symbol->kind == SYMBOL_INVARIANT &&
                    reaches_from_one_row(array, array->row_dims + d, symbol))
                    return true;
    return false;
}

/* Whether the loop is `for (; k < end; k++)`, where k would be able to hold `end`. */
static bool is_plain(const Table *table, const Loop *loop)
{
    const Stmt *stmt = loop->stmt;
    if (!loop->parent || !loop->primary || !loop->end || loop->exits_early || stmt->tests_last ||
        !table_is_invariant(table, loop->first) || stmt->expr->op != OP_LT)
        return false;
    VarList assigned = ir_assigned_vars(table->arena, stmt->body);
    return stmt->expr->arg[0]->kind == EXPR_VAR && stmt->expr->arg[0]->var == loop->primary &&
           !vars_contain(&assigned, loop->primary) && stmt->other->list.count == 1;
}

/* Into rows [first, end). */
static void split_loop(Arena *arena, const Loop *loop, Expr *first, Expr *end, Term length)
{
    Var *row = ir_temporary(arena, "row", &type_long),
        *column = ir_temporary(arena, "column", &type_long);
    Expr *start = ir_binary(arena, OP_MUL, ir_var(arena, row), poly_term_expr(arena, length));
    Stmt *set =
        ir_set(arena, loop->primary, ir_binary(arena, OP_ADD, start, ir_var(arena, column)));
    Stmt *block = ir_block(arena);
    Stmt *outer = ir_append_for(arena, block, row, first, end, 1, NULL);
    Stmt *inner = ir_append_for(arena, outer->body, column, ir_long(arena, 0),
                                poly_term_expr(arena, length), 1, NULL);

    set->expr->lossless = set->expr->kind == EXPR_CAST;
    ir_append(arena, inner->body, set);
    FOR_EACH (stmt, loop->stmt->body->list)
        ir_append(arena, inner->body, stmt);
    outer->source = loop->stmt->source;
    outer->location = inner->location = loop->stmt->location;
    ir_append(arena, block,
              ir_set(arena, loop->primary,
                     ir_clone_expr(arena, ir_binary(arena, OP_MAX, loop->end, loop->first))));
    *loop->stmt = *block;
}

/* Returns whether it has split the loop. An iteration may step over several elements. */
static bool split_for(Table *table, const Loop *loop, const Array *array)
{
    Poly count = expanded(table->arena, loop->end);
    FOR_EACH (access, array->accesses)
        for (size_t d = 1; d < array->strides.count; d++) {
            Term length = array->lengths.at[d - 1];
            FOR_EACH (term, count)
                length.coefficient =
                    length.coefficient ? poly_gcd(length.coefficient, term.coefficient) : 0;
            if (!loop_contains(loop, access->statement->loop) || length.factors.count == 0 ||
                !is_constant(access, array->row_dims + d - 1) ||
                !moves_with(access, array->row_dims + d, loop))
                continue;
            Expr *first = exact_quotient(table->arena, loop->first, length);
            Expr *end = first ? flat_count_rows(table, loop->end, length) : NULL;
            if (end) {
                split_loop(table->arena, loop, first, end, length);
                return true;
            }
        }
    return false;
}

bool flat_split_loops(Table *table)
{
    bool found = false;
    for (size_t i = table->loops.count; i-- > 0;) {
        const Loop *loop = table->loops.at[i];
        bool may_split = is_plain(table, loop), splits = false;
        FOR_EACH (array, table->arrays)
            splits = splits || (may_split && array->written && split_for(table, loop, array));
        found |= splits;
    }
    return found;
}
