/* Tiles a component whose loops all carry dependences. A stencil gets diamonds, whose waves are
 * equally wide throughout. Any other band gets a wavefront of parallelograms. */
#include "Transform/schedule/plan.h"

/* By the depth of the band, for a working set of about half a megabyte of doubles. The last axis is
 * the one that runs along memory. A diamond stands for the first two. */
static const int tile_sizes[][4] = {[2] = {32, 512}, [3] = {16, 32, 512}, [4] = {8, 16, 8, 512}};
static const int diamond_radii[] = {[2] = 1024, [3] = 24, [4] = 8};

enum {
    DEEPEST_BAND = 4,
    DEEP_TILE = 32, /* for a band whose every point holds more loops */

    /* With less, plain sweeps are better. */
    FEWEST_TILES = 4,      /* along a wavefront's time */
    FEWEST_LEVELS = 8,     /* for diamonds */
    FEWEST_ROWS_A_RANK = 4 /* likewise */
};

typedef struct Tiling {
    const Cone *cone; /* NULL for a wavefront */
    AxisList tiles;   /* the band's axes in blocks */
    Scope scope;      /* within a tile */
    bool is_plain;    /* a point of the band is one instance, and not part of a contraction */
} Tiling;

/* Moves the last of the axes that depend on `dim`, if any, to the end. */
static void move_last(AxisList axes, const Piece *piece, int dim)
{
    for (size_t i = axes.count; dim >= 0 && i-- > 0;)
        if (axis_dims(axes.at[i], piece) & DIM(dim)) {
            for (; i + 1 < axes.count; i++) {
                Axis *moved = axes.at[i];
                axes.at[i] = axes.at[i + 1];
                axes.at[i + 1] = moved;
            }
            return;
        }
}

/* A tile has a core only if the terms, too, could be tiled, or may be taken in any order. */
static const Contraction *tiled_contraction(const Part *part, AxisList band)
{
    const Contraction *contraction = plan_contraction(part, (Scope){0});
    bool commutes = false;
    FOR_EACH (dependence, part->dependences)
        commutes |= contraction && dependence.commutes && dependence.source == contraction->atom;
    return band.count == 3 || (band.count == 2 && commutes) ? contraction : NULL;
}

/* A contraction's terms stay whole: its kernel blocks them itself. */
static Tiling tile_band(const Part *part, AxisList band)
{
    Model *model = part->model;
    const Contraction *contraction = tiled_contraction(part, band);
    const Piece *piece = contraction ? part_find(part, contraction->atom) : part_heaviest(part);
    size_t count = contraction ? 2 : MIN(band.count, DEEPEST_BAND);
    bool is_deep = count < (size_t)__builtin_popcount(piece->free);
    Tiling tiling = {
        .scope = {.band = band, .tiled = ~0U, .unblocked = contraction ? 0 : UINT64_MAX},
        .is_plain = !contraction && !is_deep};

    if (contraction || !is_deep)
        move_last(band, piece, contraction ? contraction->term : plan_nearest_dim(piece, ~0U));
    for (size_t i = 0; i < count; i++) {
        int size = contraction ? COUPLED_TILE : is_deep ? DEEP_TILE : tile_sizes[count][i];
        PUSH(model->arena, tiling.tiles, axis_blocks(model, band.at[i], size));
    }
    return tiling;
}

/* No dependence goes backwards along either of two tile axes, so tiles with equal sums of their
 * positions are independent. */
static Plan *plan_wavefront(const Part *part, const Tiling *tiling)
{
    AxisList tiles = tiling->tiles;
    const Part *body;
    Plan *waves = plan_new_loop(part, axis_sum(part->model, 1, tiles.at[0], tiles.at[1]), &body);
    Plan *parent = plan_adopt(waves, plan_new_share(PLAN_STEP, body, tiles.at[0], &body));

    waves->technique = TECHNIQUE_TILING;
    parent->technique = TECHNIQUE_WAVEFRONT;
    parent->uneven = true;
    for (size_t i = 0; i < tiles.count; i++)
        if (i != 1)
            parent = plan_adopt(parent, plan_new_loop(body, tiles.at[i], &body));
    plan_add(parent, plan_loops(body, tiling->scope));
    return waves;
}

static Diamond *new_diamond(const Cone *cone)
{
    Model *model = cone->part->model;
    int depth = MIN(__builtin_popcount(part_heaviest(cone->part)->free), DEEPEST_BAND);
    return NEW(model->arena, Diamond, .cone = cone, .center = model_new_counter(model, "center"),
               .bottom = model_new_counter(model, "bottom"), .top = model_new_counter(model, "top"),
               .first_row = model_new_counter(model, "first_row"),
               .end_row = model_new_counter(model, "end_row"), .radius = diamond_radii[depth]);
}

/* Within a diamond, only the axes that leave the cone's plane are still to be tiled. */
static Plan *plan_diamonds(const Part *part, const Tiling *tiling)
{
    const Cone *cone = tiling->cone;
    const Piece *heaviest = part_heaviest(cone->part);
    Dims plane = axis_dims(cone->levels, heaviest) | axis_dims(cone->rows, heaviest);
    Plan *plan = plan_new(PLAN_DIAMONDS, part, NULL), *parent = plan;
    const Diamond *diamond = plan->diamond = new_diamond(cone);

    plan->technique = TECHNIQUE_DIAMONDS;
    for (int side = -1; side <= 1; side += 2)
        part = part_at(part, cone_edge(cone, side, diamond->center),
                       line_span(diamond->bottom, diamond->top));
    FOR_EACH (tile, tiling->tiles)
        if (axis_dims(tile, heaviest) & ~plane)
            parent = plan_adopt(parent, plan_new_loop(part, tile, &part));
    plan_add(parent, plan_loops(part, tiling->scope));
    return plan;
}

static Plan *plan_waves(const Part *part, const Tiling *tiling)
{
    return tiling->cone ? plan_diamonds(part, tiling) : plan_wavefront(part, tiling);
}

static Expr *reaches(const Part *part, const Axis *axis, int length)
{
    return part_size_test(part, line_reaches(axis_positions(axis, part), length));
}

static Interval extent_of(const Part *part, const Axis *axis)
{
    return interval_around(part->model, axis_positions(axis, part), model_anywhere(part->model),
                           false);
}

/* The program's test for whether tiles are better than plain sweeps. */
static Expr *has_room(const Part *part, const Tiling *tiling)
{
    Arena *arena = part->model->arena;
    const Cone *cone = tiling->cone;
    if (!cone)
        return tiling->is_plain ? reaches(part, tiling->scope.band.at[0],
                                          FEWEST_TILES * tile_sizes[tiling->tiles.count][0])
                                : ir_int(arena, &type_int, 1);

    Expr *is_long = reaches(part, cone->levels, FEWEST_LEVELS);
    Expr *is_wide =
        ir_binary(arena, OP_GE, interval_length(arena, extent_of(part, cone->rows)),
                  ir_binary(arena, OP_MUL, ir_long(arena, FEWEST_ROWS_A_RANK), plan_ranks(arena)));
    return ir_is_int(is_long, 0) ? is_long : ir_binary(arena, OP_LOGICAL_AND, is_long, is_wide);
}

/* Plain sweeps up to some time step, and then tiles: none unless the program finds `room`. One
 * sweep comes before diamonds, since its exact footprint spares sending nodes the grid that it
 * overwrites. NULL if sweeps cannot be split. */
static Plan *plan_sweeps_first(const Part *part, const Tiling *tiling, Expr *room)
{
    Arena *arena = part->model->arena;
    const Axis *time = part_loops(part).at[0];
    Symbol *cut = model_new_counter(part->model, "first_tiled");
    Plan *sweeps = plan_in_order(part_beside(part, time, cut, isl_map_lex_gt));
    if (!sweeps)
        return NULL;

    Plan *sequence = plan_new(PLAN_SEQUENCE, part, sweeps);
    Interval times = extent_of(part, time);
    Expr *soon = ir_binary(arena, OP_ADD, times.first, ir_long(arena, tiling->cone ? 1 : 0));
    sequence->counter = cut;
    sequence->value = ir_select(arena, room, soon, times.end);
    plan_add(sequence, plan_waves(part_beside(part, time, cut, isl_map_lex_le), tiling));
    return sequence;
}

/* Diamonds are equal only if every time step covers the same points. A contraction gains more from
 * its kernel, and an expansion would have to outlast a diamond. */
static const Cone *useful_cone(const Part *part, AxisList band)
{
    if (!piece_is_uniform(part_heaviest(part), part_loops(part).at[0]->loop->depth) ||
        part_has_expansion(part) ||
        (band.count < 2 ? plan_contraction(part, (Scope){0}) : tiled_contraction(part, band)))
        return NULL;
    const Cone *cone = cone_find(part);
    return cone && !axis_is_short(cone->rows, part) ? cone : NULL;
}

Plan *plan_tiles(const Part *part, AxisList band)
{
    const Cone *cone = useful_cone(part, band);
    if (!cone && band.count < 2)
        return NULL;
    Tiling tiling = tile_band(part, band);
    tiling.cone = cone;

    Expr *room = has_room(part, &tiling);
    Plan *plan = NULL;
    if (ir_is_int(room, 0))
        plan = plan_in_order(part);
    else if (!ir_is_int(room, 1))
        plan = plan_sweeps_first(part, &tiling, room);
    return plan ? plan : plan_waves(part, &tiling);
}
