/* Loop bounds, guards and subscripts, simplified by what holds where they stand. After an isl error
 * the result is some expression, which the caller discards. */
#include "Transform/schedule/formula.h"

#include "Dependence/bounds.h"
#include "Dependence/poly.h"

#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>

/* The test is exact only if every division is explicit, which coalescing may undo. */
static Expr *set_expr(Table *table, __isl_take isl_set *set)
{
    set = isl_set_compute_divs(isl_set_coalesce(isl_set_compute_divs(set)));
    Expr *condition = bounds_condition(table, set);
    isl_set_free(set);
    return condition;
}

Expr *formula_condition(Table *table, __isl_take isl_set *condition, __isl_keep isl_set *context)
{
    if (isl_set_is_subset(context, condition) == isl_bool_true) {
        isl_set_free(condition);
        return NULL;
    }
    return set_expr(table, isl_set_gist(isl_set_coalesce(condition), isl_set_copy(context)));
}

typedef struct Cases {
    Table *table;
    Expr *so_far;
} Cases;

static isl_stat add_case(__isl_take isl_set *where, __isl_take isl_aff *aff, void *data)
{
    Cases *cases = data;
    Expr *value = bounds_floor(cases->table, aff);
    if (cases->so_far)
        value = ir_select(cases->table->arena, set_expr(cases->table, isl_set_copy(where)), value,
                          cases->so_far);
    cases->so_far = value;
    isl_set_free(where);
    return isl_stat_ok;
}

/* Arbitrary outside the function's domain. */
static Expr *piecewise_expr(Table *table, __isl_take isl_pw_aff *function,
                            __isl_keep isl_set *context)
{
    Cases cases = {.table = table};
    function = isl_pw_aff_gist_params(isl_pw_aff_coalesce(function), isl_set_copy(context));
    isl_pw_aff_foreach_piece(function, add_case, &cases);
    isl_pw_aff_free(function);
    return cases.so_far ? cases.so_far : ir_long(table->arena, 0);
}

Expr *formula_coordinate(Table *table, __isl_keep isl_set *point, int dim,
                         __isl_keep isl_set *context)
{
    isl_pw_multi_aff *coordinates = isl_pw_multi_aff_from_set(isl_set_copy(point));
    isl_pw_aff *coordinate = isl_pw_multi_aff_get_at(coordinates, dim);
    isl_pw_multi_aff_free(coordinates);
    return piecewise_expr(table, coordinate, context);
}

static Expr *successor(Arena *arena, Expr *bound)
{
    if (bound->op == OP_MIN)
        return ir_binary(arena, OP_MIN, successor(arena, bound->arg[0]),
                         successor(arena, bound->arg[1]));
    Poly poly = poly_from(&(PolyRules){.arena = arena}, bound, 64);
    return poly_expr(arena, poly_add(arena, poly, 1, poly_constant(arena, 1)));
}

/* Has no `first` if the polyhedron is unbounded. */
static Interval convex_interval(Model *model, __isl_take isl_basic_set *values)
{
    Arena *arena = model->arena;
    Box box = bounds_box(model->table, values, false);
    Interval interval = {.points = model_own_set(model, isl_set_from_basic_set(values))};

    if (model_failed(model) || !box.bounded)
        return interval;
    interval.guard = ir_is_int(box.condition, 1) ? NULL : box.condition;
    interval.first = box.ranges.at[0].first;
    interval.end = successor(arena, box.ranges.at[0].last);
    return interval;
}

static Interval piecewise_interval(Model *model, __isl_take isl_set *values,
                                   __isl_keep isl_set *context)
{
    isl_pw_aff *least = isl_set_dim_min(isl_set_copy(values), 0);
    isl_pw_aff *beyond = isl_pw_aff_add_constant_val(isl_set_dim_max(isl_set_copy(values), 0),
                                                     isl_val_one(model->table->isl));
    Interval interval = {.points = model_own_set(model, line_filled(isl_set_copy(values)))};

    interval.guard = formula_condition(model->table, isl_set_params(values), context);
    interval.first = piecewise_expr(model->table, least, context);
    interval.end = piecewise_expr(model->table, beyond, context);
    return interval;
}

Interval interval_around(Model *model, __isl_take isl_set *values, __isl_keep isl_set *context,
                         bool tight)
{
    Interval interval = {0};
    values = isl_set_intersect_params(isl_set_remove_divs(values), isl_set_copy(context));
    values = isl_set_coalesce(values);
    if (!tight || isl_set_n_basic_set(values) == 1) {
        isl_set *hull = isl_set_from_basic_set(isl_set_simple_hull(isl_set_copy(values)));
        hull = isl_set_gist_params(hull, isl_set_copy(context));
        interval = convex_interval(model, isl_set_unshifted_simple_hull(isl_set_remove_divs(hull)));
    }
    if (!interval.first)
        return piecewise_interval(model, values, context);
    isl_set_free(values);
    return interval;
}

Expr *interval_length(Arena *arena, Interval interval)
{
    Expr *length = ir_binary(arena, OP_SUB, ir_clone_expr(arena, interval.end),
                             ir_clone_expr(arena, interval.first));
    length = ir_binary(arena, OP_MAX, length, ir_long(arena, 0));
    return interval.guard
               ? ir_select(arena, ir_clone_expr(arena, interval.guard), length, ir_long(arena, 0))
               : length;
}

static __isl_give isl_set *point_at(const Symbol *symbol)
{
    return isl_set_from_pw_aff(table_parameter_value(symbol));
}

__isl_give isl_set *line_span(const Symbol *first, const Symbol *end)
{
    if (!end)
        return point_at(first);
    isl_space *line = isl_space_set_alloc(isl_id_get_ctx(first->id), 0, 1);
    isl_set *from = isl_set_apply(point_at(first), isl_map_lex_le(isl_space_copy(line)));
    return isl_set_intersect(from, isl_set_apply(point_at(end), isl_map_lex_gt(line)));
}

__isl_give isl_set *line_reaches(__isl_take isl_set *values, int length)
{
    values = isl_set_remove_divs(values);
    isl_set *copy = isl_set_copy(values);
    isl_set *gaps = isl_map_deltas(isl_map_from_domain_and_range(values, copy));
    return isl_set_coalesce(
        isl_set_params(isl_set_lower_bound_si(gaps, isl_dim_set, 0, length - 1)));
}

__isl_give isl_set *line_filled(__isl_take isl_set *values)
{
    isl_map *order = isl_map_lex_le(isl_set_get_space(values));
    isl_set *above = isl_set_apply(isl_set_copy(values), isl_map_copy(order));
    return isl_set_coalesce(
        isl_set_intersect(above, isl_set_apply(values, isl_map_reverse(order))));
}

__isl_give isl_set *line_projection(__isl_take isl_set *set, int dim)
{
    set = isl_set_project_out(set, isl_dim_set, dim + 1, isl_set_dim(set, isl_dim_set) - dim - 1);
    return isl_set_reset_tuple_id(isl_set_project_out(set, isl_dim_set, 0, dim));
}
