/* With every symbol a parameter, an access becomes { [t] -> A[s] } by moving the loop's counter
 * into the domain and projecting out what changes within an iteration. Symbols of outer loops stay
 * parameters, so they are equal in both iterations. */
#include "Dependence/dependence.h"

#include "Dependence/bounds.h"
#include "Dependence/symbols.h"
#include "IR/print.h"

#include <isl/ilp.h>
#include <isl/space.h>
#include <isl/val.h>

enum { LONG_LOOP = 16, PERIOD_LIMIT = 1 << 20 };

AccessList dependence_accesses(Arena *arena, const Loop *loop, const Array *array)
{
    AccessList inside = {0};
    if (array->is_local && loop_contains(loop, array->scope))
        return inside;
    FOR_EACH (access, array->accesses)
        if (loop_contains(loop, access->statement->loop))
            PUSH(arena, inside, access);
    return inside;
}

static __isl_give isl_map *by_iteration(const Loop *loop, __isl_take isl_set *elements)
{
    isl_map *map =
        isl_map_from_range(isl_set_coalesce(table_project(elements, loop, loop->counter)));
    int position = isl_map_find_dim_by_id(map, isl_dim_param, loop->counter->id);
    return position < 0 ? isl_map_add_dims(map, isl_dim_in, 1)
                        : isl_map_move_dims(map, isl_dim_in, 0, isl_dim_param, position, 1);
}

static __isl_give isl_map *meetings(__isl_take isl_map *first, __isl_take isl_map *second)
{
    return isl_map_apply_range(first, isl_map_reverse(second));
}

static __isl_give isl_map *forward(__isl_take isl_map *pairs)
{
    return isl_map_order_lt(pairs, isl_dim_in, 0, isl_dim_out, 0);
}

__isl_give isl_map *dependence_between(const Loop *loop, const Access *source, const Access *sink)
{
    return forward(meetings(by_iteration(loop, isl_set_copy(source->elements)),
                            by_iteration(loop, isl_set_copy(sink->elements))));
}

bool dependence_is_carried(const Loop *loop, const Access *source, const Access *sink)
{
    isl_map *dependences = dependence_between(loop, source, sink);
    bool exists = dependence_exists(dependences);
    isl_map_free(dependences);
    return exists;
}

bool dependence_is_within(const Loop *loop, const Access *a, const Access *b)
{
    isl_map *shared = isl_map_intersect(by_iteration(loop, isl_set_copy(a->elements)),
                                        by_iteration(loop, isl_set_copy(b->elements)));
    bool exists = dependence_exists(shared);
    isl_map_free(shared);
    return exists;
}

bool dependence_may_overlap(const Loop *loop, const Access *a, const Access *b)
{
    isl_set *first = table_project(isl_set_copy(a->elements), loop, NULL);
    isl_set *second = table_project(isl_set_copy(b->elements), loop, NULL);
    bool overlap = isl_set_is_disjoint(first, second) != isl_bool_true;
    isl_set_free(first);
    isl_set_free(second);
    return overlap;
}

__isl_give isl_map *dependence_carried(Table *table, const Loop *loop, const Array *array)
{
    return dependence_among(table, loop, dependence_accesses(table->arena, loop, array));
}

__isl_give isl_map *dependence_among(Table *table, const Loop *loop, AccessList accesses)
{
    isl_map *touched[2] = {NULL, NULL}; /* by any access, and by writes */
    bool any[2] = {false, false};

    FOR_EACH (access, accesses)
        any[1] |= access->is_write;
    if (!any[1])
        return isl_map_empty(isl_space_alloc(table->isl, 0, 1, 1));
    any[1] = false;
    FOR_EACH (access, accesses) {
        isl_map *map = by_iteration(loop, isl_set_copy(access->elements));
        for (int i = 0; i <= access->is_write; i++) {
            touched[i] = any[i] ? isl_map_union(touched[i], isl_map_copy(map)) : isl_map_copy(map);
            any[i] = true;
        }
        isl_map_free(map);
    }
    isl_map *pairs = meetings(isl_map_coalesce(touched[1]), isl_map_coalesce(touched[0]));
    isl_map *mirrored = isl_map_reverse(isl_map_copy(pairs));
    return isl_map_union(forward(pairs), forward(mirrored));
}

bool dependence_exists(__isl_keep isl_map *dependences)
{
    return isl_map_is_empty(dependences) != isl_bool_true;
}

static __isl_give isl_set *distances_of(__isl_keep isl_map *dependences)
{
    return isl_set_coalesce(table_project(isl_map_deltas(isl_map_copy(dependences)), NULL, NULL));
}

/* The greatest common divisor of the distances, or 0 if they are not just constants. */
static int64_t constant_period(__isl_keep isl_set *distances)
{
    isl_set *rest = isl_set_project_out_all_params(isl_set_copy(distances));
    int64_t period = 0;

    while (period != 1 && isl_set_is_empty(rest) == isl_bool_false) {
        isl_val *least = isl_set_dim_min_val(isl_set_copy(rest), 0);
        bool usable =
            isl_val_is_int(least) == isl_bool_true && isl_val_cmp_si(least, PERIOD_LIMIT) < 0;
        period = usable ? poly_gcd(period, isl_val_get_num_si(least)) : 1;
        isl_val_free(least);
        isl_aff *distance = isl_aff_var_on_domain(
            isl_local_space_from_space(isl_set_get_space(rest)), isl_dim_set, 0);
        distance = isl_aff_mod_val(distance, isl_val_int_from_si(isl_set_get_ctx(rest), period));
        rest = isl_set_subtract(rest, isl_set_from_basic_set(isl_aff_zero_basic_set(distance)));
    }
    period = rest && period > 1 ? period : 0;
    isl_set_free(rest);
    return period;
}

static isl_stat take_first_piece(__isl_take isl_set *where, __isl_take isl_aff *value, void *first)
{
    isl_set_free(where);
    if (*(isl_aff **)first)
        isl_aff_free(value);
    else
        *(isl_aff **)first = value;
    return isl_stat_ok;
}

/* An affine f of the parameters such that every distance is f or -f, or NULL. */
static Expr *single_distance(Table *table, __isl_keep isl_set *distances)
{
    isl_aff *distance = NULL;
    if (isl_set_is_singleton(distances) != isl_bool_true)
        return NULL;
    isl_pw_aff *pieces = isl_set_dim_min(isl_set_copy(distances), 0);
    isl_pw_aff_foreach_piece(pieces, take_first_piece, (void *)&distance);
    isl_pw_aff_free(pieces);
    if (!distance)
        return NULL;

    isl_set *either = isl_set_from_pw_aff(isl_pw_aff_from_aff(isl_aff_copy(distance)));
    either = isl_set_union(isl_set_neg(isl_set_copy(either)), either);
    Expr *result = isl_set_is_subset(distances, either) == isl_bool_true
                       ? bounds_affine(table, distance)
                       : NULL;
    isl_set_free(either);
    isl_aff_free(distance);
    return result;
}

/* A distance such as k*n - p*n is usually beyond the trip count, which a test finds more cheaply.
 */
static bool is_between_rows(Table *table, Expr *distance)
{
    ExprList nodes = ir_subexprs(table->arena, distance);
    FOR_EACH (node, nodes) {
        const Symbol *symbol = node->kind == EXPR_VAR ? table_symbol(table, node->var) : NULL;
        if (symbol && symbol->definition && symbol->definition->op == OP_MUL)
            return true;
    }
    return false;
}

Expr *dependence_period(Table *table, __isl_keep isl_map *dependences)
{
    Arena *arena = table->arena;
    isl_set *distances = distances_of(dependences);
    int64_t constant = constant_period(distances);
    Expr *distance = constant ? NULL : single_distance(table, distances);

    isl_set_free(distances);
    if (!distance || distance->kind == EXPR_INT || is_between_rows(table, distance))
        return constant ? ir_long(arena, constant) : NULL;
    return ir_binary(arena, OP_MAX, distance,
                     ir_unary(arena, OP_NEG, ir_clone_expr(arena, distance)));
}

/* The intersection, unless it is empty. */
static __isl_give isl_set *narrowed(__isl_take isl_set *set, __isl_take isl_set *wish)
{
    wish = isl_set_intersect(wish, isl_set_copy(set));
    bool possible = isl_set_is_empty(wish) == isl_bool_false;
    isl_set_free(possible ? set : wish);
    return possible ? wish : set;
}

/* The invariants for which `loop` is long at least once. */
static __isl_give isl_set *where_long(const Loop *loop)
{
    isl_set *counters =
        isl_map_domain(by_iteration(loop, isl_set_from_params(isl_set_copy(loop->domain))));
    isl_set *spans =
        isl_map_deltas(isl_map_from_domain_and_range(isl_set_copy(counters), counters));
    spans = isl_set_lower_bound_si(spans, isl_dim_set, 0, LONG_LOOP);
    return table_project(isl_set_params(spans), NULL, NULL);
}

/* Leaves out sizes of 0 and 1, at which most loops are trivially parallel. */
static __isl_give isl_set *with_plain_sizes(__isl_take isl_set *typical,
                                            __isl_keep isl_set *blocked)
{
    typical = isl_set_align_params(typical, isl_set_get_space(blocked));
    for (int i = 0; i < isl_set_dim(typical, isl_dim_param); i++)
        typical =
            narrowed(typical, isl_set_lower_bound_si(isl_set_copy(typical), isl_dim_param, i, 2));
    return typical;
}

Expr *dependence_escape(Table *table, const Loop *loop, __isl_take isl_set *obstacle)
{
    isl_set *blocked = table_project(isl_set_params(obstacle), NULL, NULL);
    isl_set *typical = isl_set_universe(isl_space_unit(table->isl));

    blocked = isl_set_coalesce(isl_set_remove_divs(blocked));
    FOR_EACH (other, table->loops)
        if (loop_contains(loop, other) || loop_contains(other, loop))
            typical = narrowed(typical, where_long(other));
    typical = with_plain_sizes(typical, blocked);
    bool escapes =
        affine_is_simple(blocked) && isl_set_is_subset(typical, blocked) == isl_bool_false;
    Expr *condition =
        escapes ? ir_unary(table->arena, OP_NOT, bounds_condition(table, blocked)) : NULL;
    isl_set_free(typical);
    isl_set_free(blocked);
    return condition;
}

static const char *distance_text(Table *table, __isl_keep isl_map *dependences)
{
    isl_set *distances = distances_of(dependences);
    Expr *distance = single_distance(table, distances);
    isl_set_free(distances);
    return distance ? print_brief(table->arena, distance) : "*";
}

static Edge edge_of(Table *table, const Access *source, const Access *sink,
                    __isl_keep isl_map *dependences)
{
    static const char *const kinds[2][2] = {{"input", "anti"}, {"flow", "output"}};
    return (Edge){.kind = kinds[source->is_write][sink->is_write],
                  .source = print_brief(table->arena, source->expr),
                  .sink = print_brief(table->arena, sink->expr),
                  .source_location = access_location(source),
                  .sink_location = access_location(sink),
                  .distance = distance_text(table, dependences)};
}

EdgeList dependence_edges(Table *table, const Loop *loop, const Array *array, bool inputs,
                          size_t limit)
{
    AccessList accesses = dependence_accesses(table->arena, loop, array);
    EdgeList edges = {0};

    /* Flow dependences come first, as they are the ones that no renaming removes. */
    for (int kind = 0; kind < 3 + inputs; kind++)
        FOR_EACH (source, accesses)
            FOR_EACH (sink, accesses) {
                if (edges.count == limit || source->is_write != (kind % 2 == 0) ||
                    sink->is_write != (kind == 1 || kind == 2))
                    continue;
                isl_map *dependences = dependence_between(loop, source, sink);
                if (dependence_exists(dependences))
                    PUSH(table->arena, edges, edge_of(table, source, sink, dependences));
                isl_map_free(dependences);
            }
    return edges;
}
