/* Cutting parts into smaller parts. */
#include "Transform/schedule/part.h"

#include <isl/space.h>

static void add_piece(Part *part, Atom *atom, __isl_take isl_set *instances, Dims candidates)
{
    Piece piece = {atom, model_own_set(part->model, isl_set_coalesce(instances)), 0};
    if (isl_set_is_empty(piece.instances) != isl_bool_false)
        return;
    for (int dim = 0; dim < atom->depth; dim++)
        if (candidates & DIM(dim) &&
            !set_proved_single(line_projection(isl_set_copy(piece.instances), dim)))
            piece.free |= DIM(dim);
    PUSH(part->model->arena, part->pieces, piece);
}

Part *part_whole(Model *model)
{
    Part *part = NEW(model->arena, Part, .model = model, .dependences = model->dependences);
    FOR_EACH (atom, model->atoms)
        add_piece(part, atom, isl_set_copy(atom->domain), ~0U);
    return part;
}

const Piece *part_find(const Part *part, const Atom *atom)
{
    FOR_EACH (piece, part->pieces)
        if (piece.atom == atom)
            return piece_at;
    return NULL;
}

static void inherit_dependences(Part *part, const Part *parent)
{
    FOR_EACH (dependence, parent->dependences) {
        const Piece *source = part_find(part, dependence.source);
        const Piece *sink = part_find(part, dependence.sink);
        if (!source || !sink)
            continue;
        if (source->instances != part_find(parent, source->atom)->instances ||
            sink->instances != part_find(parent, sink->atom)->instances) {
            isl_map *pairs = isl_map_copy(dependence.pairs);
            pairs = isl_map_intersect_domain(pairs, isl_set_copy(source->instances));
            pairs = isl_map_intersect_range(pairs, isl_set_copy(sink->instances));
            dependence.pairs = model_own_map(part->model, isl_map_coalesce(pairs));
        }
        if (isl_map_is_empty(dependence.pairs) != isl_bool_true)
            PUSH(part->model->arena, part->dependences, dependence);
    }
}

Part *part_filter(const Part *part, PieceFilter *filter, void *data)
{
    Part *subset = NEW(part->model->arena, Part, .model = part->model);
    FOR_EACH (piece, part->pieces)
        add_piece(subset, piece.atom, filter(piece_at, data), piece.free);
    inherit_dependences(subset, part);
    return subset;
}

typedef struct Slab {
    const Axis *axis;
    isl_set *positions;
} Slab;

static __isl_give isl_set *in_slab(const Piece *piece, void *data)
{
    const Slab *slab = data;
    return axis_instances(slab->axis, piece, isl_set_copy(slab->positions));
}

Part *part_at(const Part *part, const Axis *axis, __isl_take isl_set *positions)
{
    return part_filter(part, in_slab, &(Slab){axis, model_own_set(part->model, positions)});
}

Part *part_beside(const Part *part, const Axis *axis, const Symbol *symbol, Relation *order)
{
    isl_set *point = line_span(symbol, NULL);
    isl_map *related = order(isl_set_get_space(point));
    return part_at(part, axis, isl_set_apply(point, related));
}

static __isl_give isl_set *provided(const Piece *piece, void *condition)
{
    return isl_set_intersect_params(isl_set_copy(piece->instances), isl_set_copy(condition));
}

Part *part_when(const Part *part, __isl_take isl_set *condition)
{
    return part_filter(part, provided, model_own_set(part->model, condition));
}

/* A set of atoms, a bit for each index. */
typedef uint64_t Atoms;

static Atoms only(const Atom *atom)
{
    return UINT64_C(1) << atom->index;
}

static Atoms atoms_of(const Part *part)
{
    Atoms atoms = 0;
    FOR_EACH (piece, part->pieces)
        atoms |= only(piece.atom);
    return atoms;
}

static Part *select_atoms(const Part *part, Atoms atoms)
{
    Part *subset = NEW(part->model->arena, Part, .model = part->model);
    FOR_EACH (piece, part->pieces)
        if (atoms & only(piece.atom))
            PUSH(part->model->arena, subset->pieces, piece);
    inherit_dependences(subset, part);
    return subset;
}

Part *part_join(const Part *part, const Part *a, const Part *b)
{
    return select_atoms(part, atoms_of(a) | atoms_of(b));
}

__isl_give isl_set *part_elements(const Part *part, const Store *store, bool written)
{
    isl_set *all = NULL;
    FOR_EACH (piece, part->pieces)
        FOR_EACH (use, piece.atom->uses) {
            if (use->store != store || (written && !use->is_write))
                continue;
            isl_set *elements =
                isl_set_apply(isl_set_copy(piece.instances), isl_map_copy(use->elements));
            all = all ? isl_set_union(all, elements) : elements;
        }
    return all;
}

static void tie_sharers(const Part *part, Atoms *before)
{
    FOR_EACH (store, part->model->stores) {
        isl_set *elements = store->element ? part_elements(part, store, false) : NULL;
        if (!elements || set_proved_single(elements))
            continue;
        FOR_EACH (a, store->uses)
            FOR_EACH (b, store->uses)
                if (part_find(part, a->atom) && part_find(part, b->atom))
                    before[a->atom->index] |= only(b->atom);
    }
}

PartList part_components(const Part *part, bool tie)
{
    Atoms before[MODEL_ATOM_LIMIT] = {0}; /* by atom: itself, and what it waits for */
    PartList components = {0};

    FOR_EACH (piece, part->pieces)
        before[piece.atom->index] = only(piece.atom);
    FOR_EACH (dependence, part->dependences)
        before[dependence.sink->index] |= only(dependence.source);
    if (tie)
        tie_sharers(part, before);
    FOR_EACH (via, part->pieces)
        FOR_EACH (piece, part->pieces)
            if (before[piece.atom->index] & only(via.atom))
                before[piece.atom->index] |= before[via.atom->index];

    /* An atom is ready once all that it still waits for also waits for it. */
    for (Atoms left = atoms_of(part); left;) {
        Atoms ready = 0;
        FOR_EACH (piece, part->pieces) {
            Atoms awaited = before[piece.atom->index] & left;
            bool is_ready = !ready && left & only(piece.atom);
            FOR_EACH (other, part->pieces)
                if (awaited & only(other.atom) && !(before[other.atom->index] & only(piece.atom)))
                    is_ready = false;
            ready = is_ready ? awaited : ready;
        }
        PUSH(part->model->arena, components, select_atoms(part, ready));
        left &= ~ready;
    }
    return components;
}

const Piece *part_heaviest(const Part *part)
{
    const Piece *heaviest = part->pieces.at;
    FOR_EACH (piece, part->pieces) {
        int deeper = __builtin_popcount(piece.free) - __builtin_popcount(heaviest->free);
        if (deeper > 0 || (deeper == 0 && atom_cost(piece.atom) > atom_cost(heaviest->atom)))
            heaviest = piece_at;
    }
    return heaviest;
}

bool part_has_expansion(const Part *part)
{
    FOR_EACH (piece, part->pieces)
        FOR_EACH (use, piece.atom->uses)
            if (use->store->element)
                return true;
    return false;
}

Expr *part_size_test(const Part *part, __isl_take isl_set *sizes)
{
    Model *model = part->model;
    isl_set *present =
        model_own_set(model, isl_set_params(isl_set_copy(part_heaviest(part)->instances)));
    Expr *test = formula_condition(model->table, sizes, present);
    return test ? test : ir_int(model->arena, &type_int, 1);
}

AxisList part_loops(const Part *part)
{
    const Atom *first = part->pieces.at[0].atom;
    AxisList loops = {0};
    int depth = first->depth;
    Dims free = 0;

    FOR_EACH (piece, part->pieces) {
        depth = MIN(depth, atom_shared_depth(first, piece.atom));
        free |= piece.free;
    }
    for (int dim = 0; dim < depth; dim++) {
        Axis *axis = axis_of_loop(part->model, first->loops[dim]);
        if (free & DIM(dim) ||
            (part->pieces.count > 1 && !set_proved_single(axis_positions(axis, part))))
            PUSH(part->model->arena, loops, axis);
    }
    return loops;
}

static PartList split_around(const Part *part, const Axis *axis, __isl_take isl_set *pivot)
{
    Arena *arena = part->model->arena;
    PartList parts = {0};

    model_own_set(part->model, pivot);
    if (!set_proved_single(isl_set_copy(pivot)))
        return parts;
    isl_map *upwards = isl_map_lex_lt(isl_set_get_space(pivot));
    isl_set *before = isl_set_apply(isl_set_copy(pivot), isl_map_reverse(isl_map_copy(upwards)));
    isl_set *after = isl_set_apply(isl_set_copy(pivot), upwards);
    /* Where the parameters leave no pivot, everything comes before it. */
    isl_set *missing = isl_set_complement(isl_set_params(isl_set_copy(pivot)));
    before = isl_set_union(
        before, isl_set_intersect_params(isl_set_universe(isl_set_get_space(pivot)), missing));
    PUSH(arena, parts, part_at(part, axis, before));
    PUSH(arena, parts, part_at(part, axis, isl_set_copy(pivot)));
    PUSH(arena, parts, part_at(part, axis, after));
    FOR_EACH (side, parts)
        if (axis_order(axis, side) != ORDER_PARALLEL)
            return (PartList){0};
    return parts;
}

/* The equalities that hold for the positions of `instances`. */
static __isl_give isl_set *position_hull(const Axis *axis, const Atom *atom,
                                         __isl_take isl_basic_set *instances)
{
    isl_set *positions = isl_set_apply(isl_set_from_basic_set(instances),
                                       isl_map_copy(axis->positions[atom->index]));
    return isl_set_from_basic_set(isl_set_affine_hull(positions));
}

PartList part_split_at_pivot(const Part *part, const Axis *axis)
{
    PartList parts = {0};
    FOR_EACH (dependence, part->dependences) {
        isl_map *carried = model_own_map(part->model, axis_pairs(axis, dependence, isl_map_lex_lt));
        if (isl_map_is_empty(carried) != isl_bool_false)
            continue;
        isl_basic_map_list *kinds = isl_map_get_basic_map_list(carried);
        isl_basic_map *kind = isl_basic_map_list_get_at(kinds, 0);
        isl_basic_set *sources = isl_basic_map_domain(isl_basic_map_copy(kind));
        isl_basic_set *sinks = isl_basic_map_range(kind);
        isl_basic_map_list_free(kinds);
        parts = split_around(part, axis, position_hull(axis, dependence.source, sources));
        if (parts.count > 0)
            isl_basic_set_free(sinks);
        else
            parts = split_around(part, axis, position_hull(axis, dependence.sink, sinks));
        break;
    }
    return parts;
}

PartList part_split_at_gap(const Part *part, const Axis *axis)
{
    PartList parts = {0};
    if (part->pieces.count > 1 || isl_set_n_basic_set(part->pieces.at[0].instances) == 1)
        return parts;
    isl_set *positions =
        model_own_set(part->model, isl_set_remove_divs(axis_positions(axis, part)));
    isl_set *gaps = isl_set_subtract(line_filled(isl_set_copy(positions)), isl_set_copy(positions));
    isl_set *after = isl_set_apply(gaps, isl_map_lex_lt(isl_set_get_space(positions)));

    if (isl_set_is_empty(model_own_set(part->model, after)) != isl_bool_false)
        return parts;
    PUSH(part->model->arena, parts,
         part_at(part, axis, isl_set_subtract(isl_set_copy(positions), isl_set_copy(after))));
    PUSH(part->model->arena, parts, part_at(part, axis, isl_set_copy(after)));
    /* A rational gap may hold no instance after it. */
    return parts.at[0]->pieces.count > 0 && parts.at[1]->pieces.count > 0 ? parts : (PartList){0};
}

bool piece_is_short(const Piece *piece, int dim, int length)
{
    return set_proved_empty(
        line_reaches(line_projection(isl_set_copy(piece->instances), dim), length));
}

/* Divisions can make this take exponential time, and it only guides choices. */
bool piece_is_uniform(const Piece *piece, int dim)
{
    isl_set *all = isl_set_remove_divs(isl_set_copy(piece->instances));
    isl_set *others =
        isl_set_remove_divs(isl_set_eliminate(isl_set_copy(all), isl_dim_set, dim, 1));
    isl_set *own = isl_set_eliminate(isl_set_copy(all), isl_dim_set, 0, dim);
    own = isl_set_remove_divs(
        isl_set_eliminate(own, isl_dim_set, dim + 1, piece->atom->depth - dim - 1));
    return set_proved_empty(isl_set_subtract(isl_set_intersect(own, others), all));
}
