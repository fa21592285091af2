/* Delinearization. Whatever invariant multiplies a changing value is a stride, so the offset
 * 8 * ((i + 1) * n + j - 1) has strides (8n, 8) and subscripts (i + 1, j - 1).
 *
 * Any split of an offset is right as a formula for the address. It is right for dependences only if
 * different subscripts give different addresses, and the guard checks that with the real strides.
 * So the choices here decide whether the guard passes, never whether the result is correct. */
#include "Dependence/subscripts.h"

#include <isl/space.h>
#include <isl/val.h>
#include <stdlib.h>

enum { SHORTEST_ROW = 32 };

static ExprList invariant_factors(Table *table, Term term)
{
    ExprList factors = {0};
    FOR_EACH (factor, term.factors)
        if (table_is_invariant(table, factor))
            PUSH(table->arena, factors, factor);
    return factors;
}

static void add_stride(Arena *arena, Shape *shape, Term stride)
{
    FOR_EACH (known, *shape)
        if (poly_same_factors(arena, known.factors, stride.factors) &&
            (stride.factors.count > 0 || known.coefficient == stride.coefficient)) {
            known_at->coefficient = poly_gcd(known.coefficient, stride.coefficient);
            return;
        }
    PUSH(arena, *shape, stride);
}

static bool moves_by_constant(Table *table, Term term)
{
    return term.factors.count > 0 && invariant_factors(table, term).count == 0;
}

/* The length, in bytes, of the rows that one of the parts seems to hold; 0 if none does. */
static int64_t row_length(Table *table, const Offset *offsets, size_t count)
{
    int64_t length = 0;
    for (size_t i = 0; i < count; i++)
        FOR_EACH (part, offsets[i])
            FOR_EACH (row, part.value)
                FOR_EACH (column, part.value)
                    if (moves_by_constant(table, row) && moves_by_constant(table, column) &&
                        llabs(row.coefficient) >= SHORTEST_ROW * llabs(column.coefficient))
                        length = poly_gcd(length, part.stride * row.coefficient);
    return length;
}

/* Moves the whole rows of `part` to `rows`. */
static void take_rows(Table *table, Part *part, Part *rows)
{
    int64_t length = rows->stride / part->stride;
    Poly rest = part->value;
    FOR_EACH (term, part->value) {
        int64_t nearest =
            (term.coefficient + (term.coefficient < 0 ? -length : length) / 2) / length;
        if (term.factors.count > 0 && (term.coefficient % length != 0 ||
                                       (term.factors.count > 1 && !moves_by_constant(table, term))))
            continue;
        Poly whole = {&(Term){nearest, term.factors}, nearest != 0, 1};
        rows->value = poly_add(table->arena, rows->value, 1, whole);
        rest = poly_add(table->arena, rest, -length, whole);
    }
    part->value = rest;
}

/* A column that is sure to leave its row does; so may one that has no row to go with it. */
static bool stays_in_row(Affine *affine, Poly column, int64_t length, bool has_row)
{
    isl_pw_aff *value = affine_sum(affine, column),
               *limit = affine_term(affine, (Term){.coefficient = length});
    isl_set *outside = isl_pw_aff_ge_set(isl_pw_aff_copy(value), isl_pw_aff_copy(limit));
    outside = isl_set_union(outside, isl_pw_aff_lt_set(value, isl_pw_aff_neg(limit)));
    outside = table_project(isl_set_intersect(outside, isl_set_copy(affine->domain)), NULL, NULL);
    isl_set *reached = table_project(isl_set_copy(affine->domain), NULL, NULL);
    bool stays = isl_set_is_empty(outside) == isl_bool_true ||
                 (has_row && isl_set_is_subset(reached, outside) == isl_bool_false);
    isl_set_free(outside);
    isl_set_free(reached);
    return stays;
}

bool subscripts_split_rows(Table *table, Offset *offsets, isl_set *const *domains, size_t count)
{
    int64_t length = row_length(table, offsets, count), constant;
    Offset *split = arena_alloc(table->arena, count * sizeof(Offset));

    for (size_t i = 0; i < count && length; i++)
        FOR_EACH (part, offsets[i]) {
            Part rows = {.stride = length};
            if (length > part.stride && length % part.stride == 0) {
                take_rows(table, &part, &rows);
                Affine affine = {.table = table, .domain = domains[i], .cautious = true};
                if (offsets[i].count == 1 &&
                    !stays_in_row(&affine, part.value, length / part.stride,
                                  !poly_is_constant(rows.value, &constant)))
                    return false;
                PUSH(table->arena, split[i], rows);
            }
            PUSH(table->arena, split[i], part);
        }
    for (size_t i = 0; i < count && length; i++)
        offsets[i] = split[i];
    return length != 0;
}

static bool comes_before(Term a, Term b)
{
    return a.factors.count != b.factors.count ? a.factors.count > b.factors.count
                                              : a.coefficient > b.coefficient;
}

Shape subscripts_shape(Table *table, const Offset *offsets, size_t count, int64_t size)
{
    Shape shape = {0};
    add_stride(table->arena, &shape, (Term){.coefficient = size});
    for (size_t i = 0; i < count; i++)
        FOR_EACH (part, offsets[i])
            FOR_EACH (term, part.value) {
                ExprList factors = invariant_factors(table, term);
                if (factors.count > 0 && factors.count < term.factors.count)
                    add_stride(table->arena, &shape,
                               (Term){llabs(part.stride * term.coefficient), factors});
                else if (part.stride > size)
                    add_stride(table->arena, &shape, (Term){.coefficient = part.stride});
            }
    for (size_t i = 1; i < shape.count; i++)
        for (size_t j = i; j > 0 && comes_before(shape.at[j], shape.at[j - 1]); j--) {
            Term swapped = shape.at[j];
            shape.at[j] = shape.at[j - 1];
            shape.at[j - 1] = swapped;
        }
    return shape;
}

ExprList subscripts_strides(Table *table, Shape shape)
{
    ExprList strides = {0};
    FOR_EACH (stride, shape)
        PUSH(table->arena, strides, poly_term_expr(table->arena, stride));
    return strides;
}

Term subscripts_length(Table *table, Shape shape, size_t d)
{
    Term high = shape.at[d - 1], low = shape.at[d],
         ratio = {high.coefficient / low.coefficient, {0}};
    bool is_whole = high.coefficient % low.coefficient == 0 &&
                    poly_divide_factors(table->arena, high.factors, low.factors, &ratio.factors);
    return is_whole ? ratio : (Term){0};
}

/* The dimension for `bytes`, a term of a part with the given stride, and its subscript there. */
static size_t place(Table *table, Shape shape, int64_t part_stride, Term bytes, Term *subscript)
{
    size_t invariants = invariant_factors(table, bytes).count;
    for (size_t d = 0;; d++) {
        Term stride = shape.at[d];
        bool suits = stride.factors.count == 0
                         ? stride.coefficient <= part_stride
                         : stride.factors.count + (invariants == bytes.factors.count) >= invariants;
        if (d + 1 == shape.count || (suits && bytes.coefficient % stride.coefficient == 0 &&
                                     poly_divide_factors(table->arena, bytes.factors,
                                                         stride.factors, &subscript->factors))) {
            subscript->coefficient = bytes.coefficient / stride.coefficient;
            if (d + 1 == shape.count)
                subscript->factors = bytes.factors;
            return d;
        }
    }
}

Poly subscripts_take_plane(Table *table, Shape shape, Offset *offset)
{
    Poly plane = {0};
    FOR_EACH (part, *offset)
        FOR_EACH (term, part.value) {
            Term subscript, bytes = {part.stride * term.coefficient, term.factors};
            place(table, shape, part.stride, bytes, &subscript);
            if (subscript.factors.count < 2 ||
                invariant_factors(table, term).count < term.factors.count)
                continue;
            plane = poly_add(table->arena, plane, 1, (Poly){&bytes, 1, 1});
            part_at->value = poly_add(table->arena, part_at->value, -1, (Poly){&term, 1, 1});
        }
    return plane;
}

static bool always(const Affine *affine, __isl_take isl_set *set)
{
    isl_set *defined = isl_set_intersect(isl_set_copy(affine->domain), isl_set_copy(set));
    bool holds = isl_set_is_empty(defined) == isl_bool_false &&
                 isl_set_is_subset(affine->domain, set) == isl_bool_true;
    isl_set_free(defined);
    isl_set_free(set);
    return holds;
}

/* a[i*n + n-1] first comes out as (i + 1, -1). Moves whole rows into or out of subscript d. */
static __isl_give isl_pw_aff_list *carry(Affine *affine, Shape shape, size_t d,
                                         __isl_take isl_pw_aff_list *subscripts)
{
    Term ratio = subscripts_length(affine->table, shape, d);
    if (ratio.coefficient == 0 || ratio.factors.count > 1)
        return subscripts;
    isl_pw_aff *row = affine_term(affine, ratio);
    isl_pw_aff *column = isl_pw_aff_list_get_at(subscripts, (int)d);
    int64_t rows =
        always(affine, isl_pw_aff_pos_set(isl_pw_aff_neg(isl_pw_aff_copy(column))))        ? -1
        : always(affine, isl_pw_aff_ge_set(isl_pw_aff_copy(column), isl_pw_aff_copy(row))) ? 1
                                                                                           : 0;
    isl_val *amount = isl_val_int_from_si(affine->table->isl, rows);
    column = isl_pw_aff_sub(column, isl_pw_aff_scale_val(row, isl_val_copy(amount)));
    row = isl_pw_aff_add_constant_val(isl_pw_aff_list_get_at(subscripts, (int)d - 1), amount);
    subscripts = isl_pw_aff_list_set_pw_aff(subscripts, (int)d, column);
    return isl_pw_aff_list_set_pw_aff(subscripts, (int)d - 1, row);
}

__isl_give isl_pw_aff_list *subscripts_of_offset(Affine *affine, Shape shape, Offset offset)
{
    Arena *arena = affine->table->arena;
    Poly *polys = arena_alloc(arena, shape.count * sizeof(Poly));
    isl_pw_aff_list *subscripts = isl_pw_aff_list_alloc(affine->table->isl, (int)shape.count);

    FOR_EACH (part, offset)
        FOR_EACH (term, part.value) {
            Term subscript, bytes = {part.stride * term.coefficient, term.factors};
            size_t d = place(affine->table, shape, part.stride, bytes, &subscript);
            polys[d] = poly_add(arena, polys[d], 1, (Poly){&subscript, 1, 1});
        }
    for (size_t d = 0; d < shape.count; d++)
        subscripts = isl_pw_aff_list_add(subscripts, affine_sum(affine, polys[d]));
    for (size_t d = shape.count - 1; d > 0; d--)
        subscripts = carry(affine, shape, d, subscripts);
    return subscripts;
}

__isl_give isl_set *subscripts_set(Affine *affine, __isl_take isl_pw_aff_list *subscripts,
                                   __isl_keep isl_pw_aff_list *extents)
{
    isl_set *set = isl_set_from_params(isl_set_copy(affine->domain));
    int rank = isl_pw_aff_list_size(subscripts);
    int first_wide = rank - (extents ? isl_pw_aff_list_size(extents) : 0);

    for (int d = 0; d < rank; d++) {
        isl_set *line = isl_set_from_pw_aff(isl_pw_aff_list_get_at(subscripts, d));
        if (d >= first_wide) {
            isl_set *end = isl_set_from_pw_aff(isl_pw_aff_list_get_at(extents, d - first_wide));
            isl_set *steps = isl_set_apply(end, isl_map_lex_gt(isl_set_get_space(line)));
            steps = isl_set_align_params(steps, isl_set_get_space(line));
            line = isl_set_align_params(line, isl_set_get_space(steps));
            line = isl_set_sum(line, isl_set_lower_bound_si(steps, isl_dim_set, 0, 0));
        }
        set = isl_set_flat_product(set, line);
    }
    isl_pw_aff_list_free(subscripts);
    return isl_set_coalesce(set);
}

__isl_give isl_set *subscripts_of_value(Affine *affine, Poly value, ExprList *strides)
{
    Offset offset = {&(Part){1, value}, 1, 1};
    Shape shape = subscripts_shape(affine->table, &offset, 1, 1);
    *strides = subscripts_strides(affine->table, shape);
    return subscripts_set(affine, subscripts_of_offset(affine, shape, offset), NULL);
}
