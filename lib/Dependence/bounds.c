/* Reads bounds straight off the constraints that Fourier-Motzkin elimination leaves. That is much
 * quicker than parametric optimization, and errs on the large side. */
#include "Dependence/bounds.h"

#include "Dependence/poly.h"

#include <isl/constraint.h>
#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>

enum { PIECE_LIMIT = 8 };

static int64_t take_integer(__isl_take isl_val *value)
{
    int64_t integer = isl_val_get_num_si(value);
    isl_val_free(value);
    return integer;
}

static Poly parameter_poly(Table *table, __isl_keep isl_aff *affine);

Expr *bounds_floor(Table *table, __isl_take isl_aff *quotient)
{
    isl_val *divisor = isl_aff_get_denominator_val(quotient);
    quotient = isl_aff_scale_val(quotient, isl_val_copy(divisor));
    Expr *dividend = poly_expr(table->arena, parameter_poly(table, quotient));
    isl_aff_free(quotient);
    return ir_binary(table->arena, OP_FLOOR_DIV, dividend,
                     ir_long(table->arena, take_integer(divisor)));
}

/* The part of `affine` that depends on parameters alone, as its divisions must. */
static Poly parameter_poly(Table *table, __isl_keep isl_aff *affine)
{
    Arena *arena = table->arena;
    isl_space *space = isl_aff_get_domain_space(affine);
    Poly poly = poly_constant(arena, take_integer(isl_aff_get_constant_val(affine)));

    for (int i = 0; i < isl_space_dim(space, isl_dim_param); i++) {
        isl_id *id = isl_space_get_dim_id(space, isl_dim_param, i);
        const Symbol *symbol = isl_id_get_user(id);
        poly = poly_add(arena, poly,
                        take_integer(isl_aff_get_coefficient_val(affine, isl_dim_param, i)),
                        poly_atom(arena, ir_var(arena, symbol->var)));
        isl_id_free(id);
    }
    for (int i = 0; i < isl_aff_dim(affine, isl_dim_div); i++) {
        int64_t coefficient = take_integer(isl_aff_get_coefficient_val(affine, isl_dim_div, i));
        if (coefficient != 0)
            poly = poly_add(arena, poly, coefficient,
                            poly_atom(arena, bounds_floor(table, isl_aff_get_div(affine, i))));
    }
    isl_space_free(space);
    return poly;
}

Expr *bounds_affine(Table *table, __isl_keep isl_aff *affine)
{
    if (isl_aff_dim(affine, isl_dim_div) != 0 ||
        take_integer(isl_aff_get_denominator_val(affine)) != 1)
        return NULL;
    return poly_expr(table->arena, parameter_poly(table, affine));
}

typedef struct Reading {
    Table *table;
    Expr *condition;
    Range range;
} Reading;

static Expr *combine(Arena *arena, Op op, Expr *so_far, Expr *next)
{
    return so_far ? ir_binary(arena, op, so_far, next) : next;
}

/* Writes poly >= 0 with no negative term on either side. */
static Expr *comparison(Arena *arena, Op op, Poly poly)
{
    Poly sides[2] = {{0}, {0}};
    FOR_EACH (term, poly)
        PUSH(arena, sides[term.coefficient < 0], (Term){ABS(term.coefficient), term.factors});
    return ir_binary(arena, op, poly_expr(arena, sides[0]), poly_expr(arena, sides[1]));
}

/* coefficient * s + rest >= 0 */
static void add_bound(Reading *reading, int64_t coefficient, Poly rest)
{
    Arena *arena = reading->table->arena;
    Range *range = &reading->range;
    if (coefficient > 0)
        rest = poly_add(arena, poly_constant(arena, coefficient - 1), -1, rest);
    Expr *bound =
        ir_binary(arena, OP_FLOOR_DIV, poly_expr(arena, rest), ir_long(arena, ABS(coefficient)));
    if (coefficient > 0)
        range->first = combine(arena, OP_MAX, range->first, bound);
    else
        range->last = combine(arena, OP_MIN, range->last, bound);
}

static isl_stat read_constraint(__isl_take isl_constraint *constraint, void *data)
{
    Reading *reading = data;
    Arena *arena = reading->table->arena;
    isl_aff *affine = isl_constraint_get_aff(constraint);
    bool is_equality = isl_constraint_is_equality(constraint) == isl_bool_true;
    Poly rest = parameter_poly(reading->table, affine);
    int64_t coefficient = isl_aff_dim(affine, isl_dim_in) > 0
                              ? take_integer(isl_aff_get_coefficient_val(affine, isl_dim_in, 0))
                              : 0;
    if (coefficient == 0)
        reading->condition = combine(arena, OP_LOGICAL_AND, reading->condition,
                                     comparison(arena, is_equality ? OP_EQ : OP_GE, rest));
    else
        add_bound(reading, coefficient, rest);
    if (coefficient != 0 && is_equality)
        add_bound(reading, -coefficient, poly_add(arena, (Poly){0}, -1, rest));
    isl_aff_free(affine);
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

/* `set` has at most one dimension. */
static Reading read_constraints(Table *table, __isl_take isl_basic_set *set)
{
    Reading reading = {.table = table};
    set = isl_basic_set_dim(set, isl_dim_set) > 0 ? isl_basic_set_remove_divs(set)
                                                  : isl_basic_set_remove_unknown_divs(set);
    isl_basic_set_foreach_constraint(set, read_constraint, &reading);
    isl_basic_set_free(set);
    if (!reading.condition)
        reading.condition = ir_int(table->arena, &type_int, 1);
    return reading;
}

Expr *bounds_condition(Table *table, __isl_keep isl_set *set)
{
    isl_basic_set_list *pieces = isl_set_get_basic_set_list(set);
    Expr *any = NULL;
    for (int i = 0; i < isl_basic_set_list_size(pieces); i++)
        any = combine(table->arena, OP_LOGICAL_OR, any,
                      read_constraints(table, isl_basic_set_list_get_at(pieces, i)).condition);
    isl_basic_set_list_free(pieces);
    return any ? any : ir_int(table->arena, &type_int, 0);
}

/* The constraints of `set` on its parameters alone, divisions and all: which buffer step t writes.
 */
static __isl_give isl_basic_set *phase_of(__isl_keep isl_basic_set *set)
{
    int rank = isl_basic_set_dim(set, isl_dim_set);
    isl_basic_set *phase = isl_basic_set_remove_unknown_divs(isl_basic_set_copy(set));
    phase = isl_basic_set_remove_divs_involving_dims(phase, isl_dim_set, 0, rank);
    phase = isl_basic_set_drop_constraints_involving_dims(phase, isl_dim_set, 0, rank);
    return isl_basic_set_remove_unknown_divs(phase);
}

static __isl_give isl_basic_set *line_of(__isl_keep isl_basic_set *hull, int d)
{
    int rank = isl_basic_set_dim(hull, isl_dim_set);
    isl_basic_set *line = isl_basic_set_copy(hull);
    line = isl_basic_set_remove_dims(line, isl_dim_set, d + 1, rank - d - 1);
    line = isl_basic_set_remove_dims(line, isl_dim_set, 0, d);
    line = isl_basic_set_remove_redundancies(line);
    return isl_basic_set_drop_constraints_not_involving_dims(line, isl_dim_set, 0, 1);
}

typedef struct Extreme {
    Table *table;
    Op op;
    Expr *value;
} Extreme;

static isl_stat add_piece(__isl_take isl_set *where, __isl_take isl_aff *value, void *data)
{
    Extreme *extreme = data;
    bool is_finite = isl_aff_is_nan(value) == isl_bool_false;
    isl_set_free(where);
    if (is_finite)
        extreme->value = combine(extreme->table->arena, extreme->op, extreme->value,
                                 bounds_floor(extreme->table, isl_aff_copy(value)));
    isl_aff_free(value);
    return is_finite ? isl_stat_ok : isl_stat_error;
}

/* `bound`, or the least or the greatest of the values that `exact` may take, if that is nearer. */
static Expr *nearer(Table *table, Expr *bound, __isl_take isl_pw_aff *exact, Op outwards)
{
    Extreme extreme = {table, outwards, NULL};
    exact = isl_pw_aff_coalesce(exact);
    if (isl_pw_aff_n_piece(exact) <= PIECE_LIMIT &&
        isl_pw_aff_foreach_piece(exact, add_piece, &extreme) == isl_stat_ok && extreme.value &&
        !ir_equal(bound, extreme.value))
        bound = ir_binary(table->arena, outwards == OP_MAX ? OP_MIN : OP_MAX, bound, extreme.value);
    isl_pw_aff_free(exact);
    return bound;
}

void bounds_tighten(Table *table, Box *box, __isl_keep isl_set *set)
{
    if (!box->bounded || isl_set_involves_locals(set) != isl_bool_true ||
        isl_set_is_bounded(set) != isl_bool_true)
        return;
    FOR_EACH (range, box->ranges) {
        int d = (int)(range_at - box->ranges.at);
        range_at->first = nearer(table, range.first, isl_set_dim_min(isl_set_copy(set), d), OP_MIN);
        range_at->last = nearer(table, range.last, isl_set_dim_max(isl_set_copy(set), d), OP_MAX);
    }
}

Box bounds_box(Table *table, __isl_keep isl_basic_set *set, bool check_full)
{
    int rank = isl_basic_set_dim(set, isl_dim_set);
    isl_basic_set *phase = phase_of(set);
    isl_basic_set *hull = isl_basic_set_copy(set);
    if (isl_basic_set_dim(phase, isl_dim_div) > 0)
        hull =
            isl_basic_set_gist(isl_basic_set_remove_unknown_divs(hull), isl_basic_set_copy(phase));
    hull = isl_basic_set_remove_divs(hull);
    isl_basic_set *where = isl_basic_set_intersect(isl_basic_set_copy(hull), phase);
    where = isl_basic_set_remove_dims(where, isl_dim_set, 0, rank);
    isl_basic_set *product = isl_basic_set_universe(isl_basic_set_get_space(where));
    Box box = {.bounded = rank >= 0};

    for (int d = 0; d < rank; d++) {
        isl_basic_set *line = line_of(hull, d);
        product = isl_basic_set_flat_product(product, isl_basic_set_copy(line));
        Range range = read_constraints(table, line).range;
        box.bounded &= range.first && range.last;
        PUSH(table->arena, box.ranges, range);
    }
    isl_basic_set *nonempty =
        isl_basic_set_remove_dims(isl_basic_set_copy(product), isl_dim_set, 0, rank);
    where = isl_basic_set_remove_unknown_divs(isl_basic_set_gist(where, nonempty));
    if (check_full) {
        isl_set *all = isl_set_from_basic_set(
            isl_basic_set_flat_product(isl_basic_set_copy(where), isl_basic_set_copy(product)));
        isl_set *members = isl_set_reset_tuple_id(isl_set_from_basic_set(isl_basic_set_copy(set)));
        box.full = isl_set_is_subset(all, members) == isl_bool_true;
        isl_set_free(all);
        isl_set_free(members);
    }
    box.condition = read_constraints(table, where).condition;
    isl_basic_set_free(product);
    isl_basic_set_free(hull);
    return box;
}

Range bounds_bytes(Arena *arena, const Array *array, const Range *ranges)
{
    Range bytes = {ir_long(arena, 0), ir_long(arena, array->size - 1)};
    for (size_t d = 0; d < array->strides.count; d++) {
        Expr *stride = array->strides.at[d];
        Expr *low = ir_binary(arena, OP_MUL, stride, ranges[d].first);
        Expr *high = ir_binary(arena, OP_MUL, stride, ranges[d].last);
        bool ascends = stride->kind == EXPR_INT;
        bytes.first = ir_binary(arena, OP_ADD, bytes.first,
                                ascends ? low : ir_binary(arena, OP_MIN, low, high));
        bytes.last = ir_binary(arena, OP_ADD, bytes.last,
                               ascends ? high : ir_binary(arena, OP_MAX, low, high));
    }
    return (Range){ir_clone_expr(arena, bytes.first), ir_clone_expr(arena, bytes.last)};
}
