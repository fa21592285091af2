/* Each sheet has one convex set of first subscripts. There are several in
 *
 *     u[t % 2][i]                      one for each plane, under a condition on t
 *     u[(i + n - 1) % n][j]            the chunk's neighbours, and the far edge
 *     rows[i][j] and rows[k][j]        which a loop over a table of rows would have to bridge
 */
#include "Partition/sheets.h"

#include <isl/ilp.h>
#include <isl/val.h>

enum { VALUE_LIMIT = 3, SHEET_LIMIT = 6 };

/* `set` with a part for each value of dimension `dim`, if those are few whatever the parameters. */
static __isl_give isl_set *by_value(__isl_take isl_set *set, int dim)
{
    isl_val *value = isl_set_dim_min_val(isl_set_copy(set), dim);
    isl_val *spread = isl_val_sub(isl_set_dim_max_val(isl_set_copy(set), dim), isl_val_copy(value));

    if (isl_val_is_int(spread) == isl_bool_true && isl_val_cmp_si(spread, VALUE_LIMIT) < 0) {
        isl_set *whole = set;
        set = isl_set_empty(isl_set_get_space(whole));
        for (long k = 0; k <= isl_val_get_num_si(spread); k++)
            set = isl_set_union(set, isl_set_fix_val(isl_set_copy(whole), isl_dim_set, dim,
                                                     isl_val_add_ui(isl_val_copy(value), k)));
        isl_set_free(whole);
    }
    isl_val_free(value);
    isl_val_free(spread);
    return set;
}

/* Takes apart the cases that a remainder hides: by the quotient, or else by its own value. */
static isl_stat add_cases(__isl_take isl_basic_set *rows, void *data)
{
    isl_set **cases = data;
    int quotients = isl_basic_set_dim(rows, isl_dim_div);
    isl_set *lifted = isl_set_from_basic_set(isl_basic_set_flatten(isl_basic_set_lift(rows)));

    for (int dim = quotients; dim >= 0 && quotients > 0; dim--)
        lifted = by_value(lifted, dim);
    lifted = isl_set_project_out(lifted, isl_dim_set, 1, quotients);
    *cases = isl_set_union(*cases, isl_set_detect_equalities(lifted));
    return *cases ? isl_stat_ok : isl_stat_error;
}

/* Whether the chunk has no say in the bounds of `rows`. */
static bool has_fixed_hull(__isl_keep isl_set *rows, const Symbol *first)
{
    isl_basic_set *hull = isl_set_simple_hull(isl_set_remove_divs(isl_set_copy(rows)));
    int position = isl_set_find_dim_by_id(rows, isl_dim_param, first->id);
    hull = isl_basic_set_drop_constraints_not_involving_dims(hull, isl_dim_set, 0, 1);
    bool fixed = position < 0 ||
                 isl_basic_set_involves_dims(hull, isl_dim_param, position, 1) == isl_bool_false;
    isl_basic_set_free(hull);
    return fixed;
}

/* The convex sets of first subscripts that are to get a sheet each, or NULL. */
static __isl_give isl_basic_set_list *cut_rows(Table *table, const Step *step, const Array *array,
                                               __isl_take isl_set *rows)
{
    bool is_whole = isl_set_n_basic_set(rows) < 2 && isl_set_involves_locals(rows) != isl_bool_true;
    bool is_apart = array->table && (step->sliding || step->held.count > 0);
    isl_basic_set_list *parts = NULL;

    if (!is_whole &&
        (is_apart || (step->first && has_fixed_hull(rows, table_parameter(table, step->first))))) {
        isl_set *cases = isl_set_empty(isl_set_get_space(rows));
        isl_set_foreach_basic_set(rows, add_cases, (void *)&cases);
        if (isl_set_involves_locals(cases) == isl_bool_false)
            cases = isl_set_coalesce(cases);
        if (isl_set_n_basic_set(cases) <= SHEET_LIMIT)
            parts = isl_set_get_basic_set_list(cases);
        isl_set_free(cases);
    }
    isl_set_free(rows);
    return parts;
}

__isl_give isl_set_list *sheets_of(Table *table, const Step *step, const Array *array,
                                   __isl_take isl_set *elements)
{
    int others = isl_set_dim(elements, isl_dim_set) - 1;
    isl_set *rows = isl_set_project_out(isl_set_copy(elements), isl_dim_set, 1, others);
    isl_basic_set_list *parts =
        cut_rows(table, step, array, isl_set_coalesce(isl_set_reset_tuple_id(rows)));
    isl_set_list *sheets = isl_set_list_alloc(table->isl, SHEET_LIMIT);

    if (!parts)
        return isl_set_list_add(sheets, elements);
    for (int i = 0; i < isl_basic_set_list_size(parts); i++) {
        isl_set *sheet = isl_set_from_basic_set(isl_basic_set_list_get_at(parts, i));
        sheet = isl_set_set_tuple_id(isl_set_add_dims(sheet, isl_dim_set, others),
                                     isl_set_get_tuple_id(elements));
        sheets = isl_set_list_add(
            sheets, isl_set_detect_equalities(isl_set_intersect(sheet, isl_set_copy(elements))));
    }
    isl_basic_set_list_free(parts);
    isl_set_free(elements);
    return sheets;
}
