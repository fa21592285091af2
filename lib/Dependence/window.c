/* An access that is confined to a window may be to any element of it. */
#include "Dependence/window.h"

#include "Dependence/dependence.h"
#include "Dependence/symbols.h"

#include <isl/space.h>

static __isl_give isl_set *in_iteration(const Loop *loop, __isl_keep isl_set *elements)
{
    return table_project(isl_set_copy(elements), NULL, loop->counter);
}

static __isl_give isl_set *rows_of(__isl_take isl_set *elements)
{
    return isl_set_eliminate(elements, isl_dim_set, 1, isl_set_dim(elements, isl_dim_set) - 1);
}

/* What affine stores in inner loops write, and those beside it; NULL if there are none. */
static __isl_give isl_set *filled(const Loop *loop, AccessList accesses)
{
    isl_set *swept = NULL, *all = NULL;
    FOR_EACH (access, accesses) {
        if (!access->is_write || !access->exact || table_has_opaque(access->domain))
            continue;
        isl_set *elements = in_iteration(loop, access->elements);
        if (access->statement->loop != loop)
            swept = swept ? isl_set_union(swept, isl_set_copy(elements)) : isl_set_copy(elements);
        all = all ? isl_set_union(all, elements) : elements;
    }
    if (!swept)
        return isl_set_free(all);
    all = isl_set_intersect_params(all, isl_set_params(isl_set_copy(swept)));
    all = isl_set_from_basic_set(isl_set_simple_hull(all));
    bool is_bounded = isl_set_is_bounded(all) == isl_bool_true;
    isl_set_free(is_bounded ? swept : all);
    return is_bounded ? all : swept;
}

static __isl_give isl_set *whole_rows(Table *table, const Loop *loop, const Access *access)
{
    const ExprList *strides = &access->array->strides;
    Affine affine = {.table = table, .domain = loop->entry, .cautious = true};
    isl_set *rows = rows_of(in_iteration(loop, access->addressed));
    isl_space *line = isl_space_set_alloc(table->isl, 0, 1);
    isl_set *columns = isl_set_universe(isl_space_copy(line));

    for (size_t d = 1; d < strides->count; d++) {
        Expr *length = ir_binary(table->arena, OP_DIV, strides->at[d - 1], strides->at[d]);
        isl_set *within = isl_set_apply(isl_set_from_pw_aff(affine_value(&affine, length)),
                                        isl_map_lex_gt(isl_space_copy(line)));
        columns = isl_set_flat_product(columns, isl_set_lower_bound_si(within, isl_dim_set, 0, 0));
    }
    isl_space_free(line);
    return isl_set_intersect(rows, isl_set_set_tuple_id(columns, isl_set_get_tuple_id(rows)));
}

/* A window that moves with the iteration is likely only if every access moves with it. */
static bool is_likely(const Loop *loop, AccessList accesses, const Window *window,
                      __isl_keep isl_set *guess)
{
    if (!ir_mentions(window->box.ranges.at[0].first, loop->counter->var))
        return true;
    isl_set *rows = rows_of(isl_set_copy(guess));
    bool follows = true;
    FOR_EACH (access, accesses) {
        isl_set *elements = isl_set_intersect_params(in_iteration(loop, access->addressed),
                                                     isl_set_params(isl_set_copy(rows)));
        follows &= isl_set_is_subset(elements, rows) == isl_bool_true;
        isl_set_free(elements);
    }
    isl_set_free(rows);
    return follows;
}

static void confine(Table *table, const Loop *loop, Access *access, Window *window,
                    __isl_keep isl_set *guess)
{
    /* An affine access needs no check where the window is empty, as the table knows it. */
    isl_set *elements = in_iteration(loop, access->elements);
    if (access->exact && !table_has_opaque(access->domain))
        elements = isl_set_intersect_params(elements, isl_set_params(isl_set_copy(guess)));
    bool is_inside = isl_set_is_subset(elements, guess) == isl_bool_true;

    isl_set_free(elements);
    if (is_inside)
        return;
    PUSH(table->arena, window->confined, access);
    PUSH(table->arena, window->before, *access);
    table_keep(table, access->elements);
    access->elements = isl_set_intersect_params(isl_set_copy(guess), isl_set_copy(access->domain));
    access->addressed = table_keep(table, isl_set_copy(access->elements));
    access->exact = false;
    access->partial = true;
}

bool window_assume(Table *table, const Loop *loop, Array *array, Window *window)
{
    AccessList accesses = dependence_accesses(table->arena, loop, array);
    if (!array->base || accesses.count == 0)
        return false;
    isl_set *guess = filled(loop, accesses);
    guess = guess ? guess : whole_rows(table, loop, accesses.at[0]);
    guess = isl_set_gist_params(guess, in_iteration(loop, loop->domain));
    isl_basic_set *hull = isl_set_simple_hull(isl_set_remove_divs(guess));

    *window = (Window){.array = array, .box = bounds_box(table, hull, true)};
    guess = isl_set_from_basic_set(hull);
    if (window->box.bounded && window->box.full && is_likely(loop, accesses, window, guess))
        FOR_EACH (access, accesses)
            confine(table, loop, access, window, guess);
    isl_set_free(guess);
    array->confined = window->confined.count > 0;
    return array->confined;
}

void window_retract(const Window *window)
{
    window->array->confined = false;
    for (size_t i = 0; i < window->confined.count; i++) {
        Access *access = window->confined.at[i];
        isl_set_free(access->elements);
        *access = window->before.at[i];
        access->elements = isl_set_copy(access->elements);
    }
}
