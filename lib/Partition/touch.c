/* A touch speaks of all the table's symbols. Those that rank 0 cannot tell at the step are
 * projected out: for some of their values, the element is touched. */
#include "Partition/touch.h"

#include "Dependence/symbols.h"

#include <isl/id.h>
#include <isl/space.h>

enum { COVER_LIMIT = 64 }; /* writes to one array */

void touch_statements(Table *table, Step *step, StmtList stmts)
{
    FOR_EACH (stmt, stmts) {
        const Statement *statement = table_statement(table, stmt);
        if (statement)
            FOR_EACH (access, statement->accesses)
                if (!access->array->is_local)
                    PUSH(table->arena, step->touches,
                         (Touch){.access = access, .elements = access->addressed});
    }
}

static bool is_known(const Step *step, const Symbol *symbol)
{
    FOR_EACH (held, step->held)
        if (held.symbol == symbol)
            return true;
    return symbol->kind == SYMBOL_INVARIANT ||
           (symbol->kind == SYMBOL_COUNTER && loop_contains(symbol->scope, step->around));
}

static __isl_give isl_set *without_unknowns(const Step *step, __isl_take isl_set *set)
{
    for (int i = isl_set_dim(set, isl_dim_param) - 1; set && i >= 0; i--)
        if (!is_known(step, symbol_of_parameter(set, i)))
            set = isl_set_project_out(set, isl_dim_param, i, 1);
    return set;
}

static Expr *to_value(Expr *expr, void *arena)
{
    return expr->kind == EXPR_VAR && expr->value ? ir_clone_expr(arena, expr->value) : expr;
}

/* Whether `expr` is integer arithmetic on variables that are not `assigned`. */
static bool is_steady(const Expr *expr, const VarList *assigned)
{
    for (size_t i = 0; i < expr->arity; i++)
        if (!is_steady(expr->arg[i], assigned))
            return false;
    return type_is_integer(expr->type) && expr->kind != EXPR_CALL && !ir_is_memory(expr) &&
           (expr->kind != EXPR_VAR || !vars_contain(assigned, expr->var));
}

/* The opaque symbol whose bits the value of `expr` has, or NULL. */
static Symbol *symbol_of(const Table *table, const Expr *expr)
{
    Expr *value = ir_rewrite_expr(ir_clone_expr(table->arena, expr), to_value, table->arena);
    while (value->kind == EXPR_CAST && value->type->kind == TYPE_INT &&
           type_is_integer(value->arg[0]->type) && value->type->size >= value->arg[0]->type->size)
        value = value->arg[0];
    FOR_EACH (symbol, table->symbols)
        if (symbol->kind == SYMBOL_OPAQUE &&
            (value->kind == EXPR_VAR ? value->var == symbol->var
                                     : ir_equal(symbol->definition, value)))
            return symbol;
    return NULL;
}

static bool selects_elements(const Step *step, const Symbol *symbol)
{
    FOR_EACH (touch, step->touches) {
        int position = isl_set_find_dim_by_id(touch.elements, isl_dim_param, symbol->id);
        if (!touch.access->exact && position >= 0 &&
            isl_set_involves_dims(touch.elements, isl_dim_param, position, 1) == isl_bool_true)
            return true;
    }
    return false;
}

void touch_locate(Table *table, Step *step, Stmt *stmt, const Loop *around)
{
    VarList assigned = ir_assigned_vars(table->arena, stmt);
    ExprList exprs = {0};

    step->around = around;
    FOR_EACH (touch, step->touches)
        if (around && !touch.access->exact && exprs.count == 0)
            exprs = ir_exprs_in(table->arena, stmt);
    for (size_t i = exprs.count; i-- > 0;) { /* operands first */
        Expr *expr = exprs.at[i];
        Symbol *symbol = is_steady(expr, &assigned) ? symbol_of(table, expr) : NULL;
        if (symbol && !is_known(step, symbol) && selects_elements(step, symbol))
            PUSH(table->arena, step->held, (Held){symbol, ir_clone_expr(table->arena, expr)});
    }
    if (around)
        step->reached = table_keep(table, without_unknowns(step, isl_set_copy(around->domain)));
}

static __isl_give isl_set *in_share(__isl_take isl_set *elements, Share share)
{
    if (!share.counter)
        return elements;
    isl_set *inside = isl_set_intersect(
        isl_pw_aff_ge_set(table_parameter_value(share.counter), table_parameter_value(share.first)),
        isl_pw_aff_lt_set(table_parameter_value(share.counter), table_parameter_value(share.end)));
    return isl_set_project_out_param_id(isl_set_intersect_params(elements, inside),
                                        isl_id_copy(share.counter->id));
}

/* The runtime asks about no empty share. */
static __isl_give isl_set *knowing_share(__isl_take isl_set *known, Share share)
{
    return share.counter
               ? isl_set_intersect(known, isl_pw_aff_lt_set(table_parameter_value(share.first),
                                                            table_parameter_value(share.end)))
               : known;
}

__isl_give isl_set *touch_elements(Table *table, const Step *step, const Touch *touch)
{
    Share rows = {0};
    if (step->counter)
        rows = (Share){step->counter, table_parameter(table, step->first),
                       table_parameter(table, step->end)};
    isl_set *elements = in_share(in_share(isl_set_copy(touch->elements), step->across), rows);
    isl_set *known =
        step->reached ? isl_set_copy(step->reached) : isl_set_universe(isl_space_unit(table->isl));

    return isl_set_gist_params(isl_set_coalesce(without_unknowns(step, elements)),
                               knowing_share(knowing_share(known, rows), step->across));
}

bool touch_is_conditional(const Access *access, const Loop *loop)
{
    isl_set *domain = isl_set_copy(access->domain);
    if (loop && table_has_opaque(domain))
        domain = isl_set_gist_params(domain, isl_set_copy(loop->entry));
    bool conditional = table_has_opaque(domain);
    isl_set_free(domain);
    return conditional;
}

/* A store to a long double leaves its last six bytes as they were. */
bool touch_fills(const Access *access)
{
    const Type *type = access->expr->type;
    type = type->kind == TYPE_COMPLEX ? type->base : type;
    return !access->partial && !(type->kind == TYPE_FLOAT && type->size > type_double.size);
}

static bool may_cover(const Touch *touch, const Array *array)
{
    const Access *access = touch->access;
    return access->array == array && !array->is_local && access->is_write && access->exact &&
           !access->partial && !touch->home && !touch->perhaps;
}

/* Narrow and unsigned symbols have no other values than the table allows them. */
static __isl_give isl_set *within_types(__isl_take isl_set *set)
{
    for (int i = 0; i < isl_set_dim(set, isl_dim_param); i++) {
        const Type *type = symbol_of_parameter(set, i)->var->type;
        int bits = type->kind == TYPE_BOOL ? 1 : (int)type->size * CHAR_BIT - type->is_signed;
        if (!type->is_signed)
            set = isl_set_lower_bound_si(set, isl_dim_param, i, 0);
        else if (type->size < type_int.size)
            set = isl_set_lower_bound_si(set, isl_dim_param, i, -(1 << bits));
        if (type->size < type_int.size)
            set = isl_set_upper_bound_si(set, isl_dim_param, i, (1 << bits) - 1);
    }
    return set;
}

/* { e : the iteration of `loop` writes e, whatever its opaque symbols are }. Each has one value in
 * an iteration of its scope, so they go before that loop's counter, from the inside out. */
static __isl_give isl_set *always_written(const Table *table, AccessList writes, const Loop *loop)
{
    isl_set *written = isl_set_empty(isl_set_get_space(writes.at[0]->elements));
    FOR_EACH (access, writes)
        if (access->statement->loop == loop)
            written = isl_set_union(written, isl_set_copy(access->elements));
    FOR_EACH (inner, table->loops)
        if (inner->parent == loop)
            written = isl_set_union(
                written, table_project(always_written(table, writes, inner), inner, NULL));
    written = isl_set_coalesce(written);
    isl_set *possible = table_project(isl_set_copy(written), loop, loop->counter);
    isl_set *missed = within_types(isl_set_subtract(isl_set_copy(possible), written));
    return isl_set_coalesce(isl_set_subtract(possible, table_project(missed, loop, loop->counter)));
}

static bool is_covered(const Access *access, const Loop *loop, __isl_keep isl_set *sure)
{
    isl_set *own = table_project(isl_set_copy(access->elements), loop, loop->counter);
    isl_set *relative = isl_set_gist_params(isl_set_copy(own), isl_set_copy(loop->entry));
    bool covered = !table_has_opaque(relative) && isl_set_is_subset(own, sure) == isl_bool_true;
    isl_set_free(relative);
    isl_set_free(own);
    return covered;
}

void touch_cover(const Table *table, Touch *touches, size_t count, const Loop *loop)
{
    FOR_EACH (array, table->arrays) {
        AccessList writes = {0};
        bool is_in_doubt = false;
        for (const Touch *touch = touches; touch < touches + count; touch++)
            if (may_cover(touch, array)) {
                PUSH(table->arena, writes, touch->access);
                is_in_doubt = is_in_doubt || touch_is_conditional(touch->access, loop);
            }
        if (writes.count < 2 || writes.count > COVER_LIMIT || !is_in_doubt)
            continue;
        isl_set *sure = always_written(table, writes, loop);
        for (Touch *touch = touches; touch < touches + count; touch++)
            if (may_cover(touch, array))
                touch->covered = is_covered(touch->access, loop, sure);
        isl_set_free(sure);
    }
}

bool touch_stays_in_row(const Access *access, const Loop *loop)
{
    int rank = isl_set_dim(access->addressed, isl_dim_set);
    isl_set *rows = table_project(isl_set_copy(access->addressed), loop, NULL);
    rows = isl_set_project_out(rows, isl_dim_set, 1, rank - 1);
    bool stays = rank > 1 && isl_set_is_singleton(rows) == isl_bool_true;
    isl_set_free(rows);
    return stays;
}

/* { first subscript -> iteration }, over all calls of the step. */
static __isl_give isl_map *owners(const Step *step, const Touch *touch, const Symbol *outer)
{
    isl_set *rows = table_project(isl_set_copy(touch->elements), NULL, step->counter);
    rows = isl_set_project_out(rows, isl_dim_set, 1, isl_set_dim(rows, isl_dim_set) - 1);
    if (outer)
        rows = isl_set_project_out_param_id(rows, isl_id_copy(outer->id));
    isl_map *owner = isl_map_from_domain(rows);
    int position = isl_map_find_dim_by_id(owner, isl_dim_param, step->counter->id);
    return position < 0 ? isl_map_add_dims(owner, isl_dim_out, 1)
                        : isl_map_move_dims(owner, isl_dim_out, 0, isl_dim_param, position, 1);
}

bool touch_keeps_rows(const Step *step, const Symbol *outer)
{
    bool kept = false;
    FOR_EACH (touch, step->touches) {
        if (touch.home || (kept && !touch.access->is_write))
            continue;
        isl_map *owner = owners(step, touch_at, outer);
        isl_bool single = isl_map_is_single_valued(owner);
        isl_map_free(owner);
        if (single != isl_bool_true && touch.access->is_write)
            return false;
        kept |= single == isl_bool_true;
    }
    return kept;
}
