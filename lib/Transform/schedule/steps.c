/* Finds the parallelism. Each strongly connected component takes the first of these that fits:
 * a parallel loop; parallel loops on both sides of a pivot; panels of a factorization; waves of
 * tiles; its outermost loop in order, around more of the same; one rank. */
#include "Transform/schedule/plan.h"

enum {
    FEW_ROWS = 96,
    MANY_COLUMNS = 256,
    LINE_BLOCK = 32, /* iterations that neighbour in memory stay together in blocks of this many */
    BUFFER_BLOCK = 192 /* rows of a contraction for which expansions are held at a time */
};

static bool writes_along(const Piece *piece, Dims dims)
{
    FOR_EACH (use, piece->atom->uses)
        for (int dim = 0; dim < piece->atom->depth; dim++)
            if (use->is_write && use->access && dims & DIM(dim) && use->strides[dim] == STRIDE_UNIT)
                return true;
    return false;
}

/* Ranks do best with many iterations that write far apart. */
static const Axis *parallel_axis(const Part *part, AxisList axes)
{
    const Piece *heaviest = part_heaviest(part);
    const Axis *best = NULL;
    int best_merit = 0;

    FOR_EACH (axis, axes) {
        Dims dims = axis_dims(axis, heaviest);
        int merit = axis_is_short(axis, part) ? axis == axes.at[0] && dims != heaviest->free
                                              : 3 - writes_along(heaviest, dims);
        if (merit > best_merit && axis_order(axis, part) == ORDER_PARALLEL) {
            best = axis;
            best_merit = merit;
        }
    }
    return best;
}

static Choice choose_parallel(const Part *part, Scope scope)
{
    return (Choice){part, parallel_axis(part, part_loops(part)), true, .inner = scope};
}

static bool is_uneven(const Piece *piece, Dims dims)
{
    for (int dim = 0; dim < piece->atom->depth; dim++)
        if (dims & DIM(dim) && !piece_is_uniform(piece, dim))
            return true;
    return false;
}

/* The outermost counter, but for `rows`, that moves what the piece writes; -1 if there is none. */
static int written_dim(const Piece *piece, Dims rows)
{
    for (int dim = 0; dim < piece->atom->depth; dim++)
        FOR_EACH (use, piece->atom->uses)
            if (use->is_write && piece->free & ~rows & DIM(dim) && use->strides[dim] != STRIDE_NONE)
                return dim;
    return -1;
}

/* A second parallel axis, or NULL. The atoms need not share a loop for it. */
static const Axis *axis_across(const Part *part, const Axis *rows)
{
    Axis *axis = NEW(part->model->arena, Axis, .name = "column");
    FOR_EACH (piece, part->pieces) {
        int dim = written_dim(piece_at, axis_dims(rows, piece_at));
        if (dim < 0 || piece_is_short(piece_at, dim, MANY_COLUMNS))
            return NULL;
        axis->positions[piece.atom->index] =
            model_own_map(part->model, atom_counter(piece.atom, dim));
    }
    return axis_order(axis, part) == ORDER_PARALLEL ? axis : NULL;
}

static Plan *plan_parallel(const Part *part, const Axis *axis, Scope scope)
{
    Model *model = part->model;
    const Contraction *contraction = plan_contraction(part, scope);
    const Piece *piece = contraction ? part_find(part, contraction->atom) : part_heaviest(part);
    Dims dims = axis_dims(axis, piece);
    bool uneven = is_uneven(piece, dims);
    bool is_side = contraction && dims & (DIM(contraction->row) | DIM(contraction->column));
    int block = writes_along(piece, dims) ? LINE_BLOCK : 1;

    /* Each chunk copies the other side's operands, so chunks taken on demand must be large. */
    if (is_side)
        block = uneven ? COUPLED_TILE / 2 : dims == DIM(contraction->row) ? BLOCK_ROWS : LINE_BLOCK;
    const Part *chunk;
    Plan *step =
        plan_new_share(PLAN_STEP, part, block > 1 ? axis_blocks(model, axis, block) : axis, &chunk);
    Plan *parent = step;
    step->uneven = uneven;
    AxisList loops = part_loops(part);
    step->technique =
        loops.count == 0 || axis == loops.at[0] || is_side ? TECHNIQUE_NONE : TECHNIQUE_INTERCHANGE;
    /* Blocks of a triangle are too unequal, unless they are dealt in cycles, as in panels. */
    bool has_blocks =
        !writes_along(piece, dims) && (!uneven || (contraction && scope.band.count > 0));
    const Axis *across = has_blocks ? axis_across(part, axis) : NULL;
    if (across)
        parent = plan_adopt(parent, plan_new_share(PLAN_ACROSS, chunk, across, &chunk));
    if (is_side && part_has_expansion(part))
        parent = plan_adopt(parent,
                            plan_new_loop(chunk, axis_blocks(model, axis, BUFFER_BLOCK), &chunk));
    plan_add(parent, plan_loops(chunk, scope));
    return step;
}

/* A choice that the program makes, by `condition`, between two plans yet to be added. Sets `yes`
 * and `no` to the instances that they run: all of them, or none. */
static Plan *new_choice(const Part *part, Expr *condition, const Part **yes, const Part **no)
{
    Plan *choice = plan_new(PLAN_SEQUENCE, part, NULL);
    choice->counter = model_new_counter(part->model, "chosen");
    choice->value = condition;
    isl_set *chosen =
        isl_set_params(isl_set_lower_bound_si(line_span(choice->counter, NULL), isl_dim_set, 0, 1));
    *yes = part_when(part, isl_set_copy(chosen));
    *no = part_when(part, isl_set_complement(chosen));
    return choice;
}

/* The loop over a contraction's columns, if it could be shared out instead of `rows`. */
static const Axis *parallel_columns(const Part *part, const Axis *rows)
{
    const Contraction *contraction = plan_contraction(part, (Scope){0});
    if (!contraction || rows->loop != contraction->atom->loops[contraction->row] ||
        is_uneven(part_find(part, contraction->atom), DIM(contraction->row)))
        return NULL;
    AxisList loops = part_loops(part);
    FOR_EACH (axis, loops)
        if (axis->loop == contraction->atom->loops[contraction->column] &&
            axis_order(axis, part) == ORDER_PARALLEL)
            return axis;
    return NULL;
}

/* With few rows, ranks would idle, and each would copy the operands of all the columns. */
static Plan *plan_by_shape(const Part *part, const Axis *axis)
{
    const Axis *columns = parallel_columns(part, axis);
    if (!columns)
        return plan_parallel(part, axis, (Scope){0});
    Expr *is_wide = part_size_test(
        part, isl_set_subtract(line_reaches(axis_positions(columns, part), MANY_COLUMNS),
                               line_reaches(axis_positions(axis, part), FEW_ROWS)));
    if (is_wide->kind == EXPR_INT)
        return plan_parallel(part, is_wide->integer ? columns : axis, (Scope){0});
    const Part *wide, *tall;
    Plan *choice = new_choice(part, is_wide, &wide, &tall);
    plan_add(choice, plan_parallel(wide, columns, (Scope){0}));
    plan_add(choice, plan_parallel(tall, axis, (Scope){0}));
    return choice;
}

static Plan *plan_on_one_rank(const Part *part, Scope scope)
{
    Plan *step = plan_new_share(PLAN_STEP, part, NULL, &part);
    plan_add(step, plan_loops(part, scope));
    return step;
}

static Plan *plan_each(const Part *part, PartList parts)
{
    Plan *sequence = plan_new(PLAN_SEQUENCE, part, NULL);
    FOR_EACH (child, parts)
        plan_add(sequence, plan_steps(child));
    return sequence;
}

Plan *plan_in_order(const Part *part)
{
    const Part *body;
    Plan *loop = plan_new_loop(part, part_loops(part).at[0], &body);
    plan_add(loop, plan_steps(body));
    return plan_shares_out(loop, NULL) ? loop : NULL;
}

/* The member of the band that orders the piece by counter `dim` alone, or NULL. */
static const Axis *axis_along(AxisList band, const Piece *piece, int dim)
{
    FOR_EACH (axis, band)
        if (axis_dims(axis, piece) == DIM(dim))
            return axis;
    return NULL;
}

/* Returns false unless `part` is empty, or parallel along `axis`. */
static bool add_parallel(Plan *sequence, const Part *part, const Axis *axis, Scope scope)
{
    if (part->pieces.count > 0 && axis_order(axis, part) != ORDER_PARALLEL)
        return false;
    if (part->pieces.count > 0)
        plan_add(sequence, plan_parallel(part, axis, scope));
    return true;
}

/* A right-looking factorization. Each panel of terms goes first to its diagonal block, then to the
 * rows and the columns beside that, and then to the rest, which is a product. NULL if those are not
 * parallel. */
static Plan *plan_panels(const Part *part, AxisList band)
{
    const Contraction *c = band.count == 3 ? plan_contraction(part, (Scope){0}) : NULL;
    const Axis *terms = c ? axis_along(band, part_find(part, c->atom), c->term) : NULL;
    const Axis *rows = terms ? axis_of_subscript(part, 0, "row") : NULL;
    const Axis *columns = rows ? axis_of_subscript(part, 1, "column") : NULL;
    const Scope plain = {.band = band, .tiled = ~0U, .unblocked = UINT64_MAX};
    if (!columns || axis_order(rows, part) == ORDER_BROKEN ||
        axis_order(columns, part) == ORDER_BROKEN)
        return NULL;

    Plan *loop = plan_new_loop(part, axis_blocks(part->model, terms, COUPLED_TILE), &part);
    Plan *sequence = plan_adopt(loop, plan_new(PLAN_SEQUENCE, part, NULL));
    const Axis *row_tiles = axis_blocks(part->model, rows, COUPLED_TILE);
    const Axis *column_tiles = axis_blocks(part->model, columns, COUPLED_TILE);
    const Part *top = part_beside(part, row_tiles, loop->counter, isl_map_lex_ge);
    const Part *bottom = part_beside(part, row_tiles, loop->counter, isl_map_lex_lt);
    const Part *corner = part_beside(top, column_tiles, loop->counter, isl_map_lex_ge);
    if (corner->pieces.count == 0)
        return NULL;
    const Part *right = part_beside(top, column_tiles, loop->counter, isl_map_lex_lt);
    const Part *below = part_beside(bottom, column_tiles, loop->counter, isl_map_lex_ge);
    const Part *rest = part_beside(bottom, column_tiles, loop->counter, isl_map_lex_lt);
    loop->technique = TECHNIQUE_TILING;
    plan_add(sequence, plan_on_one_rank(corner, plain));
    return add_parallel(sequence, right, columns, plain) &&
                   add_parallel(sequence, below, rows, plain) &&
                   add_parallel(sequence, rest, rows, (Scope){.band = band})
               ? loop
               : NULL;
}

/* For a component whose source loops all carry dependences. */
static Plan *plan_dependent(const Part *part)
{
    AxisList loops = part_loops(part);
    if (loops.count == 0) {
        PartList untied = part_components(part, false);
        return untied.count > 1 ? plan_each(part, untied) : plan_on_one_rank(part, (Scope){0});
    }
    PartList sides =
        axis_is_short(loops.at[0], part) ? (PartList){0} : part_split_at_pivot(part, loops.at[0]);
    if (sides.count > 0) {
        Plan *plan = plan_each(part, sides);
        plan->technique = TECHNIQUE_PIVOT;
        return plan;
    }
    if (__builtin_popcount(part_heaviest(part)->free) < 2)
        return plan_on_one_rank(part, (Scope){0});

    AxisList band = part_band(part);
    const Axis *axis = parallel_axis(part, band);
    if (axis)
        return plan_parallel(part, axis, (Scope){.band = band});
    Plan *plan = plan_panels(part, band);
    if (!plan)
        plan = plan_tiles(part, band);
    if (!plan)
        plan = plan_in_order(part);
    return plan ? plan : plan_on_one_rank(part, (Scope){0});
}

Plan *plan_steps(const Part *part)
{
    Plan *sequence = plan_new(PLAN_SEQUENCE, part, NULL);
    if (model_failed(part->model))
        return sequence;
    ChoiceList choices = plan_fuse(part, part_components(part, true), choose_parallel, (Scope){0});
    FOR_EACH (choice, choices)
        plan_add(sequence, choice.axis ? plan_by_shape(choice.part, choice.axis)
                                       : plan_dependent(choice.part));
    if (choices.count > 1 && part_loops(part).count > 0)
        sequence->technique = TECHNIQUE_DISTRIBUTION;
    return sequence;
}
