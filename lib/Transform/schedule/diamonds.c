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

#include "Transform/schedule/shorthand.h"

enum {
    FEWEST_DIAMONDS = 8, /* in a wave: one is cut in half, and that must matter little */
    FEWEST_WAVES = 4     /* likewise, since nodes trade a radius of rows to begin with */
};

/* Where the diamonds lie. */
typedef struct Lattice {
    Arena *arena;
    Var *first_row, *rows, *first_level, *levels;
    Var *count;  /* in each wave */
    Var *radius; /* half of the width, and of the height */

    /* Of one wave. */
    Var *origin;           /* the center of its first diamond */
    Var *lowest, *highest; /* the levels that it has, from its middle */
} Lattice;

#define ARENA lattice->arena

static Expr *diameter(const Lattice *lattice)
{
    return OP(MUL, LONG(2), VAR(lattice->radius));
}

static Expr *center_of(const Lattice *lattice, Expr *index)
{
    return OP(ADD, VAR(lattice->origin), OP(MUL, diameter(lattice), index));
}

/* Sets the first of the part's positions along `axis`, and their number. Returns the site where
 * there are some. */
static Site measure(const Lattice *lattice, Site site, const Part *part, const Axis *axis,
                    Var **first, Var **count)
{
    Interval positions =
        interval_around(part->model, axis_positions(axis, part), site.context, false);

    site = site_if(site, positions.guard);
    *first = site_let(site, arena_printf(ARENA, "first_%s", axis->name), positions.first);
    *count =
        site_let(site, arena_printf(ARENA, "%ss", axis->name), OP(SUB, positions.end, VAR(*first)));
    site = site_if(site, OP(GT, VAR(*count), LONG(0)));
    return site_knowing(site, isl_set_params(isl_set_copy(positions.points)));
}

/* Odd waves are shifted by a radius, so `count` diamonds are sure to cover 2 * count - 1 radii. */
static void choose_size(Lattice *lattice, Site site, int preferred)
{
    Var *ranks = site_let(site, "ranks", plan_ranks(ARENA));
    Expr *tallest = OP(DIV, VAR(lattice->levels), LONG(FEWEST_WAVES));
    Expr *wanted = OP(MIN, OP(MAX, tallest, LONG(preferred / FEWEST_WAVES)), LONG(preferred));
    Expr *fitting = OP(DIV, VAR(lattice->rows), OP(MUL, LONG(2), wanted));
    Expr *each = OP(MAX, OP(DIV, OP(MAX, fitting, LONG(FEWEST_DIAMONDS)), VAR(ranks)), LONG(1));

    lattice->count = site_let(site, "diamonds", OP(MUL, each, VAR(ranks)));
    Expr *radii = OP(SUB, OP(MUL, LONG(2), VAR(lattice->count)), LONG(1));
    lattice->radius =
        site_let(site, "radius", OP(ADD, OP(DIV, VAR(lattice->rows), radii), LONG(1)));
}

/* The first wave starts at its middle, and the last two are cut off. */
static void place_wave(Lattice *lattice, Site site, const Diamond *diamond, Var *wave)
{
    Var *radius = lattice->radius;
    Var *climbed = site_let(site, "climbed", OP(MUL, VAR(wave), VAR(radius)));
    Expr *middle = OP(ADD, VAR(lattice->first_level), VAR(climbed));
    Expr *shift = OP(MUL, OP(REM, VAR(wave), LONG(2)), VAR(radius));

    site_define(site, diamond->bottom->var, OP(SUB, middle, VAR(radius)));
    site_define(site, diamond->top->var, OP(ADD, VAR(diamond->bottom->var), diameter(lattice)));
    lattice->origin = site_let(site, "origin", OP(ADD, VAR(lattice->first_row), shift));
    lattice->lowest =
        site_let(site, "lowest", ir_unary(ARENA, OP_NEG, OP(MIN, VAR(climbed), VAR(radius))));
    lattice->highest = site_let(site, "highest",
                                OP(MIN, OP(SUB, VAR(lattice->levels), VAR(climbed)), VAR(radius)));
}

/* The area of a diamond from its middle up to a height that may be negative. */
static Expr *area_up_to(const Lattice *lattice, Var *height)
{
    Expr *distance = OP(MAX, VAR(height), ir_unary(ARENA, OP_NEG, VAR(height)));
    return OP(MUL, VAR(height), OP(SUB, diameter(lattice), distance));
}

static Expr *work_of_wave(const Lattice *lattice, Site site, const Part *part)
{
    Expr *area =
        OP(SUB, area_up_to(lattice, lattice->highest), area_up_to(lattice, lattice->lowest));
    Expr *per_level = OP(DIV, share_work(part, site), VAR(lattice->levels));
    return OP(DIV, OP(MUL, per_level, area), diameter(lattice));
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
    isl_set *instances =
        axis_instances(cone->rows, whole, line_span(diamond->first_row, diamond->end_row));

    if (!moves_on(plan, use))
        return instances;
    return isl_set_intersect(
        instances, axis_instances(cone->levels, whole, line_span(diamond->bottom, diamond->top)));
}

/* The last wave has only tips, which do not reach a whole radius from their centers. */
static void claim_rows(const Lattice *lattice, Site site, const Plan *plan, Step *step)
{
    Var *reach = site_let(site, "reach",
                          OP(ADD, VAR(lattice->radius), OP(MIN, VAR(lattice->highest), LONG(0))));
    Expr *first = center_of(lattice, VAR(step->first));
    Expr *last = center_of(lattice, OP(SUB, VAR(step->end), LONG(1)));

    PUSH(ARENA, step->held, (Held){plan->diamond->first_row, OP(SUB, first, VAR(reach))});
    PUSH(ARENA, step->held, (Held){plan->diamond->end_row, OP(ADD, last, VAR(reach))});
    share_list_touches(plan, step, claimed);
    FOR_EACH (touch, step->touches)
        touch_at->adopted = true;
}

static void generate_wave(const Lattice *lattice, Site site, const Plan *plan)
{
    Step *step = share_new_step(site, ir_temporary(ARENA, "first", &type_long),
                                ir_temporary(ARENA, "end", &type_long));

    step->upper = VAR(lattice->count);
    step->work = work_of_wave(lattice, site, plan->part);
    claim_rows(lattice, site, plan, step);
    site = site_for(share_enter(site, step), plan->diamond->center->var,
                    center_of(lattice, VAR(step->first)), center_of(lattice, VAR(step->end)),
                    diameter(lattice));
    generate_plan(plan->children.at[0], site);
}

void generate_diamonds(const Plan *plan, Site site)
{
    Lattice *lattice = &(Lattice){.arena = site.arena};
    const Cone *cone = plan->diamond->cone;
    Var *wave = ir_temporary(ARENA, "wave", &type_long);

    site = measure(lattice, site, plan->part, cone->rows, &lattice->first_row, &lattice->rows);
    site =
        measure(lattice, site, plan->part, cone->levels, &lattice->first_level, &lattice->levels);
    choose_size(lattice, site, plan->diamond->radius);
    Expr *last_level = OP(SUB, VAR(lattice->levels), LONG(1));
    site = site_for(site, wave, LONG(0),
                    OP(ADD, OP(DIV, last_level, VAR(lattice->radius)), LONG(2)), NULL);
    place_wave(lattice, site, plan->diamond, wave);
    generate_wave(lattice, site, plan);
}
