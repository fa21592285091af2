/* Says how a loop splits, for reports: in one line, and for each of its dependences. */
#include "Transform/split.h"

#include "Dependence/dependence.h"
#include "IR/build.h"
#include "IR/print.h"

enum { EDGE_LIMIT = 64 };

static void add_clause(Split *split, const char *what, const char *names)
{
    if (names)
        split->summary =
            arena_printf(split->table->arena, "%s; %s %s", split->summary, what, names);
}

static const char *add_name(Arena *arena, const char *names, const char *name)
{
    return names ? arena_printf(arena, "%s, %s", names, name) : name;
}

/* What breaks the dependences on a scalar, or NULL. */
static const char *scalar_remedy(const Split *split, const Scalar *scalar)
{
    static const char *const remedies[] = {[SCALAR_PRIVATE] = "privatization",
                                           [SCALAR_INDUCTION] = "induction",
                                           [SCALAR_REDUCTION] = "reduction",
                                           [SCALAR_EXTREMUM] = "reduction",
                                           [SCALAR_CARRIED] = NULL};
    if (vars_contain(&split->replay.scalars, scalar->var))
        return "ordered replay";
    return split->summary || scalar->role != SCALAR_REDUCTION || type_is_integer(scalar->var->type)
               ? remedies[scalar->role]
               : NULL;
}

static const char *array_remedy(const Split *split, const Array *array)
{
    const Copy *copy = split_copy_of(split, array);
    if (copy)
        return copy->kind == COPY_PARTIAL ? "reduction" : "privatization";
    if (!split->summary)
        return NULL;
    if (arrays_contain(&split->replay.arrays, array))
        return "ordered replay";
    FOR_EACH (window, split->windows)
        if (window.array == array)
            return "speculation";
    /* Groups keep their dependences. */
    return arrays_contain(&split->inspected, array)  ? "inspection"
           : arrays_contain(&split->measured, array) ? "range test"
           : split->period                           ? NULL
           : split->conditions.count > 0             ? "a run-time test"
                                                     : "assertion";
}

void split_summarize(Split *split)
{
    static const char *const remedies[] = {"privatization", "reduction", "ordered replay",
                                           "range test", "inspection"};
    Arena *arena = split->table->arena;

    split->summary = split->period            ? arena_printf(arena, "groups of iterations %s apart",
                                                             print_brief(arena, split->period))
                     : split->inspected.count ? "groups found at run time"
                     : split->asserted        ? "iterations independent by assertion"
                     : split->replay.units.count ? "terms in parallel"
                                                 : "independent iterations";
    if (split->conditions.count > 0)
        add_clause(split, "run-time test of", "subscripts");
    for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++) {
        const char *names = NULL;
        FOR_EACH (scalar, split->loop->scalars)
            if (g_strcmp0(scalar_remedy(split, scalar_at), remedies[i]) == 0 && i > 0)
                names = add_name(arena, names, scalar.var->name);
        FOR_EACH (array, split->table->arrays)
            if (g_strcmp0(array_remedy(split, array), remedies[i]) == 0)
                names = add_name(arena, names, array->name);
        add_clause(split, arena_printf(arena, "%s of", remedies[i]), names);
    }
    if (split->rehearsed.count > 0)
        add_clause(split, "rehearsal of", "one iteration");
    const char *guesses = split->speculates && split->table->traps.count ? "error exits" : NULL;
    if (split->speculates && table_chases(split->table))
        guesses = add_name(arena, guesses, "pointers");
    FOR_EACH (window, split->windows)
        guesses = add_name(arena, guesses, window.array->name);
    add_clause(split, "speculation on", guesses);
}

EdgeList split_edges(const Split *split)
{
    Table *table = split->table;
    Location location = split->loop->stmt->location;
    EdgeList edges = {0};

    FOR_EACH (scalar, split->loop->scalars)
        if (scalar.var != split->loop->primary)
            PUSH(table->arena, edges,
                 (Edge){scalar.role == SCALAR_PRIVATE ? "output" : "flow", scalar.var->name,
                        scalar.var->name, location, location, scalar.always_assigned ? "1" : "*",
                        scalar_remedy(split, scalar_at)});
    FOR_EACH (array, table->arrays) {
        EdgeList own = dependence_edges(table, split->loop, array, true, EDGE_LIMIT);
        FOR_EACH (edge, own) {
            edge.broken_by = g_str_equal(edge.kind, "input") ? NULL : array_remedy(split, array);
            PUSH(table->arena, edges, edge);
        }
    }
    return edges;
}
