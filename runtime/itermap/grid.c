/* Each shape is judged by the footprint of one site in the middle. So the larger operand of a
 * product is the one that is copied less. */
#include "itermap/grid.h"

#include "itermap/crew.h"
#include "itermap/stay.h"

/* One column suits every step of a time loop, so others must be well ahead. */
#define GRID_GAIN 0.75
/* Nanoseconds that rank 0 spends on each site, at each call, if both dimensions are cyclic. */
#define GRID_CYCLIC_PLANNING 1e5

enum {
    GRID_RANGE_COST = 256, /* bytes that are as dear as one more range */
    GRID_PASSES = 3, /* that each rank makes over its own footprint, at about the speed of a link */
    GRID_TILE = 32   /* wide windows begin at multiples of this */
};

struct grid_team {
    int count;
    int sites[PARCC_MOST_SITES], weights[PARCC_MOST_SITES];
};

PARCC_SHARED struct parcc_run parcc_grid_window(struct parcc_run whole, const int *weights,
                                                int columns, int column)
{
    long width = whole.end - whole.first, tile = width >= 4L * GRID_TILE * columns ? GRID_TILE : 1;
    struct parcc_run tiles = parcc_table_share((struct parcc_run){0, (width + tile - 1) / tile},
                                               weights, columns, column);
    return (struct parcc_run){whole.first + PARCC_MIN(tiles.first * tile, width),
                              whole.first + PARCC_MIN(tiles.end * tile, width)};
}

static void grid_lay_out(const struct grid_team *team, int columns, struct parcc_run units,
                         struct parcc_run whole, struct parcc_part *shares)
{
    int i, rows = team->count / columns, row_weights[PARCC_MOST_SITES] = {0};
    for (i = 0; i < team->count; i++)
        row_weights[i / columns] += team->weights[i];
    for (i = 0; i < team->count; i++) {
        struct parcc_part *share = &shares[team->sites[i]];
        share->units = parcc_table_share(units, row_weights, rows, i / columns);
        share->window = columns > 1 ? parcc_grid_window(whole, team->weights + i - i % columns,
                                                        columns, i % columns)
                                    : whole;
    }
}

/* Of one of so many ranks that divide a share's units. What a sliding step writes stays put. */
static double grid_cost(const struct parcc_step *step, struct parcc_assignment assignment,
                        const struct parcc_part *share, int ranks)
{
    static struct parcc_access access;
    static struct parcc_buffer context;
    struct parcc_run units = parcc_table_share(share->units, NULL, ranks, 0);
    if (units.first == units.end) /* then some other rank has one */
        units = (struct parcc_run){assignment.task.units.first, assignment.task.units.first + 1};
    parcc_task_narrow(&assignment, share->window, &context);
    parcc_access_find(&access, step->footprint, assignment.context,
                      parcc_table_cursor(&assignment.task.table, assignment.list, units),
                      PARCC_KERNEL_BOXES);
    parcc_access_unfold(&access);
    (step->flags & PARCC_SLIDING ? parcc_spans_subtract : parcc_spans_unite)(&access.needed.ranges,
                                                                             &access.full.ranges);
    return (double)(parcc_spans_bytes(&access.needed.ranges) +
                    GRID_RANGE_COST * access.needed.ranges.count);
}

static int grid_choose(const struct grid_team *team, const struct parcc_hand *hand,
                       struct parcc_part *shares)
{
    const struct parcc_step *step = hand->step;
    const struct parcc_assignment *assignment = hand->assignment;
    struct parcc_run whole = parcc_task_window(assignment);
    int columns, best = 1;
    double least = 0;
    for (columns = 1; columns <= team->count && columns <= whole.end - whole.first; columns++) {
        const struct parcc_part *middle = &shares[team->sites[team->count / 2]];
        double cost;
        if (team->count % columns)
            continue;
        grid_lay_out(team, columns, assignment->task.units, whole, shares);
        cost = grid_cost(step, *assignment, middle, 1);
        if (parcc_crew_cores() > 1)
            cost += GRID_PASSES * grid_cost(step, *assignment, middle, parcc_crew_cores());
        if (columns > 1 && (step->flags & PARCC_SLIDING))
            cost += GRID_CYCLIC_PLANNING * hand->rate * team->count;
        if (columns == 1 || cost < least) {
            least = columns == 1 && !parcc_runs_once(step) ? GRID_GAIN * cost : cost;
            best = columns;
        }
    }
    return best;
}

/* A sliding step keeps its grid for as long as that fits. */
static void grid_slide(const struct grid_team *team, const struct parcc_hand *hand,
                       struct parcc_grid *grid)
{
    struct parcc_cycles *cycles = hand->cycles;
    long width = grid->whole.end - grid->whole.first;
    if (!cycles->columns || team->count % cycles->columns ||
        (cycles->columns > 1 && width > PARCC_COLUMN_CYCLES * cycles->column_period)) {
        long tiles;
        cycles->columns = grid_choose(team, hand, grid->shares);
        tiles = (long)GRID_TILE * cycles->columns;
        cycles->column_period = (width / PARCC_COLUMN_CYCLES / tiles + 1) * tiles;
    }
    grid->columns = cycles->columns;
    grid->period = grid->columns > 1 ? cycles->column_period : 0;
}

/* With libm, the last errno is known only by the order of iterations. */
PARCC_SHARED void parcc_grid_deal(const struct parcc_hand *hand, const int *weights, int sites,
                                  struct parcc_grid *grid)
{
    const struct parcc_task *task = &hand->assignment->task;
    struct grid_team team;
    int site;
    memset(grid->shares, 0, sites * sizeof *grid->shares);
    for (team.count = site = 0; site < sites; site++) {
        team.sites[team.count] = site;
        team.weights[team.count] = weights[site];
        team.count += weights[site] > 0;
    }
    grid->whole = parcc_task_window(hand->assignment);
    grid->columns = 1;
    grid->period = 0;
    if (task->across && !task->libm && (hand->step->flags & PARCC_SLIDING))
        grid_slide(&team, hand, grid);
    else if (task->across && !task->libm)
        grid->columns = grid_choose(&team, hand, grid->shares);
    grid_lay_out(&team, grid->columns, task->units,
                 grid->period ? (struct parcc_run){0, grid->period} : grid->whole, grid->shares);
}
