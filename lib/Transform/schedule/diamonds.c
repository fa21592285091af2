/* Runs diamond tiles, a step for each wave. Here rows go across, levels up, and digits are waves:
 *
 *       2 2 3 3 3 2 2 2 3 3 3 2 2 2
 *       2 2 2 3 2 2 2 2 2 3 2 2 2 2
 *       2 2 2 1 2 2 2 2 2 1 2 2 2 2
 *       2 2 1 1 1 2 2 2 1 1 1 2 2 2
 *       2 1 1 1 1 1 2 1 1 1 1 1 2 1
 *       0 1 1 1 1 1 0 1 1 1 1 1 0 1
 *       0 0 1 1 1 0 0 0 1 1 1 0 0 0
 *       0 0 0 1 0 0 0 0 0 1 0 0 0 0
 *
 * A diamond is a square along the two edges of the cone, so one of any size keeps the dependences.
 * isl sees only its center, bottom and top. The program chooses the radius, so that each rank gets
 * equally many. */
#include "Transform/schedule/generate.h"

enum {
    FEWEST_DIAMONDS = 8, /* in a wave: one is cut in half, and that must matter little */
    FEWEST_WAVES = 4     /* likewise, since nodes trade a radius of rows to begin with */
};

/* Where the diamonds lie. */
typedef struct Lattice {
    Var *first_row, *rows, *first_level, *levels;
    Var *count;  /* in each wave */
    Var *radius; /* half of the width, and of the height */

    /* Of one wave. */
    Var *origin;           /* the center of its first diamond */
    Var *lowest, *highest; /* the levels that it has, from its middle */
} Lattice;

static Expr *with_var(Arena *arena, Op op, Expr *value, Var *var)
{
    return ir_binary(arena, op, value, ir_var(arena, var));
}

static Expr *with_long(Arena *arena, Op op, Expr *value, int64_t constant)
{
    return ir_binary(arena, op, value, ir_long(arena, constant));
}

static Expr *twice(Arena *arena, Var *var)
{
    return with_var(arena, OP_MUL, ir_long(arena, 2), var);
}

/* base + count * radius */
static Expr *radii_from(Arena *arena, const Lattice *lattice, Var *base, Expr *count)
{
    return ir_binary(arena, OP_ADD, ir_var(arena, base),
                     with_var(arena, OP_MUL, count, lattice->radius));
}

/* Sets the first of the part's positions along `axis`, and their number. Returns the site where
 * there are some. */
static Site measure(Site site, const Part *part, const Axis *axis, Var **first, Var **count)
{
    Arena *arena = site.arena;
    Interval positions =
        interval_around(part->model, axis_positions(axis, part), site.context, false);

    site = site_if(site, positions.guard);
    *first = site_let(site, arena_printf(arena, "first_%s", axis->name), positions.first);
    *count = site_let(site, arena_printf(arena, "%ss", axis->name),
                      with_var(arena, OP_SUB, positions.end, *first));
    site = site_if(site, with_long(arena, OP_GT, ir_var(arena, *count), 0));
    return site_knowing(site, isl_set_params(isl_set_copy(positions.points)));
}

/* Odd waves are shifted by a radius, so `count` diamonds are sure to cover 2 * count - 1 radii. */
static void choose_size(Site site, Lattice *lattice, int preferred)
{
    Arena *arena = site.arena;
    Var *ranks = site_let(site, "ranks", plan_ranks(arena));
    Expr *radius = with_long(arena, OP_DIV, ir_var(arena, lattice->levels), FEWEST_WAVES);

    radius = with_long(arena, OP_MAX, radius, preferred / FEWEST_WAVES);
    Var *wanted = site_let(site, "wanted_radius", with_long(arena, OP_MIN, radius, preferred));
    Expr *count = ir_binary(arena, OP_DIV, ir_var(arena, lattice->rows), twice(arena, wanted));
    count = with_var(arena, OP_DIV, with_long(arena, OP_MAX, count, FEWEST_DIAMONDS), ranks);
    count = with_var(arena, OP_MUL, with_long(arena, OP_MAX, count, 1), ranks);
    lattice->count = site_let(site, "diamonds", count);
    radius = ir_binary(arena, OP_DIV, ir_var(arena, lattice->rows),
                       with_long(arena, OP_SUB, twice(arena, lattice->count), 1));
    lattice->radius = site_let(site, "radius", with_long(arena, OP_ADD, radius, 1));
}

/* The first wave starts at its middle, and the last two are cut off. */
static void place_wave(Site site, Lattice *lattice, const Diamond *diamond, Var *wave)
{
    Arena *arena = site.arena;
    Var *radius = lattice->radius;
    Var *climbed = site_let(site, "climbed", with_var(arena, OP_MUL, ir_var(arena, wave), radius));
    Expr *middle = with_var(arena, OP_ADD, ir_var(arena, lattice->first_level), climbed);
    Expr *shift = with_long(arena, OP_REM, ir_var(arena, wave), 2);
    Expr *below = with_var(arena, OP_MIN, ir_var(arena, climbed), radius);
    Expr *above = with_var(arena, OP_SUB, ir_var(arena, lattice->levels), climbed);

    site_define(site, diamond->bottom->var, with_var(arena, OP_SUB, middle, radius));
    site_define(site, diamond->top->var,
                radii_from(arena, lattice, diamond->bottom->var, ir_long(arena, 2)));
    lattice->origin =
        site_let(site, "origin", radii_from(arena, lattice, lattice->first_row, shift));
    lattice->lowest = site_let(site, "lowest", ir_unary(arena, OP_NEG, below));
    lattice->highest = site_let(site, "highest", with_var(arena, OP_MIN, above, radius));
}

/* The area of a diamond from its middle up to a height that may be negative. */
static Expr *area_up_to(Arena *arena, const Lattice *lattice, Var *height)
{
    Expr *distance =
        with_var(arena, OP_MAX, ir_unary(arena, OP_NEG, ir_var(arena, height)), height);
    return with_var(arena, OP_MUL,
                    ir_binary(arena, OP_SUB, twice(arena, lattice->radius), distance), height);
}

static Expr *work_of_wave(const Plan *plan, Site site, const Lattice *lattice)
{
    Arena *arena = site.arena;
    Expr *area = ir_binary(arena, OP_SUB, area_up_to(arena, lattice, lattice->highest),
                           area_up_to(arena, lattice, lattice->lowest));
    Expr *work = with_var(arena, OP_DIV, share_work(plan->part, site), lattice->levels);
    return ir_binary(arena, OP_MUL, ir_binary(arena, OP_DIV, work, twice(arena, lattice->radius)),
                     area);
}

/* Whether `use` touches new elements of a written array at each level, as a[t][i] does. */
static bool moves_on(const Plan *plan, const Use *use)
{
    Dependence reuse = {use->atom, use->atom,
                        .pairs = model_own_map(plan->part->model, use_conflicts(use, use))};
    return use->access->array->written &&
           map_proved_empty(axis_pairs(plan->diamond->cone->levels, reuse, isl_map_lex_lt));
}

/* Diamonds claim their rows whole, and if possible at all levels, so that every other wave has the
 * same footprint. No other diamond of the wave writes in those rows. */
static __isl_give isl_set *claimed(const Plan *plan, const Piece *piece, const Use *use)
{
    const Diamond *diamond = plan->diamond;
    const Cone *cone = diamond->cone;
    const Piece *whole = part_find(cone->part, piece->atom);
    isl_set *instances = axis_instances(cone->rows, whole, line_span(plan->first, plan->end));

    if (!moves_on(plan, use))
        return instances;
    return isl_set_intersect(
        instances, axis_instances(cone->levels, whole, line_span(diamond->bottom, diamond->top)));
}

static Expr *center_of(Arena *arena, const Lattice *lattice, Expr *index)
{
    return radii_from(arena, lattice, lattice->origin,
                      ir_binary(arena, OP_MUL, ir_long(arena, 2), index));
}

/* The last wave has only tips, which do not reach a whole radius from their centers. */
static void claim_rows(const Plan *plan, Site site, const Lattice *lattice, Step *step)
{
    Arena *arena = site.arena;
    Expr *missing = with_long(arena, OP_MIN, ir_var(arena, lattice->highest), 0);
    Var *reach = site_let(site, "reach", with_var(arena, OP_ADD, missing, lattice->radius));
    Expr *first = center_of(arena, lattice, ir_var(arena, step->first));
    Expr *last = center_of(arena, lattice, with_long(arena, OP_SUB, ir_var(arena, step->end), 1));

    PUSH(arena, step->held, (Held){plan->first, with_var(arena, OP_SUB, first, reach)});
    PUSH(arena, step->held, (Held){plan->end, with_var(arena, OP_ADD, last, reach)});
    share_list_touches(plan, step, claimed);
    FOR_EACH (touch, step->touches)
        touch_at->adopted = true;
}

static void generate_wave(const Plan *plan, Site site, const Lattice *lattice)
{
    Arena *arena = site.arena;
    Var *center = plan->diamond->center->var;
    Step *step = share_new_step(site, ir_temporary(arena, "first", &type_long),
                                ir_temporary(arena, "end", &type_long));
    Stmt *loop;

    step->upper = ir_var(arena, lattice->count);
    step->work = work_of_wave(plan, site, lattice);
    claim_rows(plan, site, lattice, step);
    site = site_for(share_enter(site, step), center,
                    center_of(arena, lattice, ir_var(arena, step->first)),
                    center_of(arena, lattice, ir_var(arena, step->end)), 1, &loop);
    loop->other->list.at[0]->expr = radii_from(arena, lattice, center, ir_long(arena, 2));
    generate_plan(plan->children.at[0], site);
}

void generate_diamonds(const Plan *plan, Site site)
{
    Arena *arena = site.arena;
    const Cone *cone = plan->diamond->cone;
    Var *wave = ir_temporary(arena, "wave", &type_long);
    Lattice lattice = {0};

    site = measure(site, plan->part, cone->rows, &lattice.first_row, &lattice.rows);
    site = measure(site, plan->part, cone->levels, &lattice.first_level, &lattice.levels);
    choose_size(site, &lattice, plan->diamond->radius);
    Expr *last_level = with_long(arena, OP_SUB, ir_var(arena, lattice.levels), 1);
    Expr *waves = with_long(arena, OP_ADD, with_var(arena, OP_DIV, last_level, lattice.radius), 2);
    site = site_for(site, wave, ir_long(arena, 0), waves, 1, NULL);
    place_wave(site, &lattice, plan->diamond, wave);
    generate_wave(plan, site, &lattice);
}
