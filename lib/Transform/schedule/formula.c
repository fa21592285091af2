/* Turns isl's constraints into long arithmetic. After an isl error the result is some expression,
 * which the caller discards. */
#include "Transform/schedule/formula.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>

static int64_t integer_of(__isl_take isl_val *value)
{
    int64_t integer = value ? isl_val_get_num_si(value) : 0;
    isl_val_free(value);
    return integer;
}

static Expr *fold(Arena *arena, Op op, Expr *so_far, Expr *next)
{
    return so_far ? ir_binary(arena, op, so_far, next) : next;
}

static Expr *add_term(Arena *arena, Expr *sum, int64_t coefficient, Expr *factor)
{
    bool subtracts = sum && coefficient < 0;
    Expr *term =
        ir_binary(arena, OP_MUL, ir_long(arena, subtracts ? -coefficient : coefficient), factor);
    return fold(arena, subtracts ? OP_SUB : OP_ADD, sum, term);
}

static Expr *parameter(Arena *arena, __isl_keep isl_aff *aff, int position)
{
    isl_space *space = isl_aff_get_domain_space(aff);
    isl_id *id = isl_space_get_dim_id(space, isl_dim_param, position);
    const Symbol *symbol = isl_id_get_user(id);
    isl_id_free(id);
    isl_space_free(space);
    return symbol ? ir_cast(arena, &type_long, ir_var(arena, symbol->var)) : ir_long(arena, 0);
}

/* Rounds down. Set dimensions count as zero. */
static Expr *aff_expr(Arena *arena, __isl_take isl_aff *aff)
{
    isl_val *denominator = isl_aff_get_denominator_val(aff);
    Expr *sum = NULL;

    aff = isl_aff_scale_val(aff, isl_val_copy(denominator));
    for (int i = 0; i < isl_aff_dim(aff, isl_dim_param); i++) {
        int64_t coefficient = integer_of(isl_aff_get_coefficient_val(aff, isl_dim_param, i));
        if (coefficient != 0)
            sum = add_term(arena, sum, coefficient, parameter(arena, aff, i));
    }
    for (int i = 0; i < isl_aff_dim(aff, isl_dim_div); i++) {
        int64_t coefficient = integer_of(isl_aff_get_coefficient_val(aff, isl_dim_div, i));
        if (coefficient != 0)
            sum = add_term(arena, sum, coefficient, aff_expr(arena, isl_aff_get_div(aff, i)));
    }
    sum = add_term(arena, sum, integer_of(isl_aff_get_constant_val(aff)), ir_long(arena, 1));
    isl_aff_free(aff);
    return ir_binary(arena, OP_FLOOR_DIV, sum, ir_long(arena, integer_of(denominator)));
}

typedef struct Fold {
    Arena *arena;
    Expr *result;
    Interval *interval;
} Fold;

static isl_stat fold_constraint(__isl_take isl_constraint *constraint, void *data)
{
    Fold *all = data;
    Op op = isl_constraint_is_equality(constraint) == isl_bool_true ? OP_EQ : OP_GE;
    Expr *value = aff_expr(all->arena, isl_constraint_get_aff(constraint));
    all->result = fold(all->arena, OP_LOGICAL_AND, all->result,
                       ir_binary(all->arena, op, value, ir_long(all->arena, 0)));
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

static isl_stat fold_alternative(__isl_take isl_basic_set *alternative, void *data)
{
    Fold *any = data, all = {.arena = any->arena};
    isl_stat status = isl_basic_set_foreach_constraint(alternative, fold_constraint, &all);
    any->result = fold(any->arena, OP_LOGICAL_OR, any->result,
                       all.result ? all.result : ir_int(any->arena, &type_int, 1));
    isl_basic_set_free(alternative);
    return status;
}

static Expr *set_expr(Arena *arena, __isl_take isl_set *set)
{
    Fold any = {.arena = arena};
    set = isl_set_coalesce(isl_set_compute_divs(set));
    isl_set_foreach_basic_set(set, fold_alternative, &any);
    isl_set_free(set);
    return any.result ? any.result : ir_int(arena, &type_int, 0);
}

Expr *formula_condition(Arena *arena, __isl_take isl_set *condition, __isl_keep isl_set *context)
{
    if (isl_set_is_subset(context, condition) == isl_bool_true) {
        isl_set_free(condition);
        return NULL;
    }
    return set_expr(arena, isl_set_gist(isl_set_coalesce(condition), isl_set_copy(context)));
}

static isl_stat fold_piece(__isl_take isl_set *where, __isl_take isl_aff *aff, void *data)
{
    Fold *others = data;
    Expr *value = aff_expr(others->arena, aff);
    if (others->result)
        value = ir_select(others->arena, set_expr(others->arena, isl_set_copy(where)), value,
                          others->result);
    others->result = value;
    isl_set_free(where);
    return isl_stat_ok;
}

/* Arbitrary outside the function's domain. */
static Expr *piecewise_expr(Arena *arena, __isl_take isl_pw_aff *function,
                            __isl_keep isl_set *context)
{
    Fold pieces = {.arena = arena};
    function = isl_pw_aff_gist_params(isl_pw_aff_coalesce(function), isl_set_copy(context));
    isl_pw_aff_foreach_piece(function, fold_piece, &pieces);
    isl_pw_aff_free(function);
    return pieces.result ? pieces.result : ir_long(arena, 0);
}

Expr *formula_coordinate(Arena *arena, __isl_keep isl_set *point, int dim,
                         __isl_keep isl_set *context)
{
    isl_pw_multi_aff *coordinates = isl_pw_multi_aff_from_set(isl_set_copy(point));
    isl_pw_aff *coordinate = isl_pw_multi_aff_get_at(coordinates, dim);
    isl_pw_multi_aff_free(coordinates);
    return piecewise_expr(arena, coordinate, context);
}

static Expr *ceiling_expr(Arena *arena, __isl_take isl_aff *aff)
{
    isl_val *grain = isl_val_inv(isl_aff_get_denominator_val(aff));
    return aff_expr(arena,
                    isl_aff_add_constant_val(isl_aff_add_constant_si(aff, 1), isl_val_neg(grain)));
}

/* c * v + rest >= 0  bounds v by  -rest / c. */
static isl_stat fold_bound(__isl_take isl_constraint *constraint, void *data)
{
    Fold *fold_state = data;
    Arena *arena = fold_state->arena;
    Interval *interval = fold_state->interval;
    int64_t c = integer_of(isl_constraint_get_coefficient_val(constraint, isl_dim_set, 0));
    if (c == 0)
        return fold_constraint(constraint, data);

    bool is_equality = isl_constraint_is_equality(constraint) == isl_bool_true;
    isl_aff *bound = isl_constraint_get_bound(constraint, isl_dim_set, 0);
    if (c > 0 || is_equality)
        interval->first =
            fold(arena, OP_MAX, interval->first, ceiling_expr(arena, isl_aff_copy(bound)));
    if (c < 0 || is_equality)
        interval->end = fold(arena, OP_MIN, interval->end,
                             aff_expr(arena, isl_aff_add_constant_si(isl_aff_copy(bound), 1)));
    isl_aff_free(bound);
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

/* `first` or `end` is NULL if the polyhedron has no such bound. */
static Interval convex_interval(Model *model, __isl_take isl_basic_set *values)
{
    Interval interval = {0};
    Fold guard = {.arena = model->arena, .interval = &interval};
    isl_basic_set_foreach_constraint(values, fold_bound, &guard);
    interval.guard = guard.result;
    interval.points = model_own_set(model, isl_set_from_basic_set(values));
    return interval;
}

static Interval piecewise_interval(Model *model, __isl_take isl_set *values,
                                   __isl_keep isl_set *context)
{
    Arena *arena = model->arena;
    isl_pw_aff *least = isl_set_dim_min(isl_set_copy(values), 0);
    isl_pw_aff *beyond = isl_pw_aff_add_constant_val(isl_set_dim_max(isl_set_copy(values), 0),
                                                     isl_val_one(model->table->isl));
    Interval interval = {.points = model_own_set(model, line_filled(isl_set_copy(values)))};

    interval.guard = formula_condition(arena, isl_set_params(values), context);
    interval.first = piecewise_expr(arena, least, context);
    interval.end = piecewise_expr(arena, beyond, context);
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
    if (!interval.first || !interval.end)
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
    isl_set *anywhere = isl_set_universe(isl_space_unit(isl_id_get_ctx(symbol->id)));
    return isl_set_from_pw_aff(isl_pw_aff_param_on_domain_id(anywhere, isl_id_copy(symbol->id)));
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
