/* The learning half of the cost model. It reads no clock, so tests can feed it any history. */
#include "itermap/choice.h"

#include "itermap/support.h"

/* In nanoseconds. */
#define CHOICE_EPOCH 2e5
#define CHOICE_LONG_CALL 1e6
#define CHOICE_LONGEST_WARMING 2e6
#define CHOICE_MEMORY 2e7   /* several time slices, so that a stolen core shows in the mean */
#define CHOICE_SAMPLING 4e4 /* between timed calls, on average, so that timing does not show */

/* Of the best way's cost. */
#define CHOICE_MARGIN 0.97 /* to take its place */
#define CHOICE_PROMISING 0.8
#define CHOICE_LEAST_SLOWDOWN (4.0 / 3) /* to expect of a trial */

enum {
    CHOICE_PATIENCE = 16, /* a first trial may lose 1/16 of the time so far; later ones less */
    CHOICE_MOST_PATIENCE = 512,
    CHOICE_MOST_TRIALS = 5,    /* that are counted */
    CHOICE_LONGEST_COAST = 128 /* epochs */
};

/* As measured, with what the way adds to the gaps, or else as predicted. */
static double choice_cost(const struct parcc_choice *choice, const double *predicted, int way)
{
    const struct parcc_way *history = &choice->ways[way], *best = &choice->ways[choice->best];
    double aftermath = 0;
    if (history->work == 0)
        return predicted[way];
    if (best->work > 0 && choice->unsteadiness < choice->call / 4)
        aftermath = (history->gap - best->gap) / choice->call * (best->time / best->work);
    return PARCC_MAX(history->time / history->work + aftermath, 0);
}

/* A long call on one rank has outgrown the caches that warming would fill. */
static bool choice_needs_warming(const struct parcc_choice *choice, int way)
{
    return way > 0 || choice->call < CHOICE_LONG_CALL;
}

/* The time that a trial is expected to lose. It takes at least a call, and as long again to warm.
 */
static double choice_loss(const struct parcc_choice *choice, int way, double slowdown)
{
    slowdown = PARCC_MAX(slowdown, CHOICE_LEAST_SLOWDOWN);
    return (1 + choice_needs_warming(choice, way)) *
           PARCC_MAX(choice->call * slowdown, CHOICE_EPOCH) * (1 - 1 / slowdown);
}

/* How many times its loss a trial must wait: four times more after each that failed. `promise` is
 * the way's prediction over the best cost. A way that lost against its prediction gets its next
 * chance early, since first touches of memory or a busy moment may be why. One that needs other
 * ranks, and that even its prediction puts behind, waits longer. */
static double choice_patience(const struct parcc_choice *choice, int way, double promise)
{
    int first = promise < CHOICE_PROMISING ? CHOICE_PATIENCE / 4 : CHOICE_PATIENCE;
    int patience = PARCC_MIN(first << 2 * choice->ways[way].trials, CHOICE_MOST_PATIENCE);
    return patience * (way > 0 ? PARCC_MAX(promise, 1) : 1);
}

static bool choice_trial_due(const struct parcc_choice *choice, const double *predicted, int way)
{
    double best = choice_cost(choice, predicted, choice->best);
    double loss = choice_loss(choice, way, choice_cost(choice, predicted, way) / best);
    return choice->ways[way].waited >= loss * choice_patience(choice, way, predicted[way] / best);
}

static void choice_elect(struct parcc_choice *choice, const double *predicted, int count)
{
    int way;
    for (way = 0; way < count; way++) {
        double margin = choice->started ? CHOICE_MARGIN : 1;
        if (predicted[way] >= 0 && (predicted[choice->best] < 0 ||
                                    choice_cost(choice, predicted, way) <
                                        margin * choice_cost(choice, predicted, choice->best))) {
            choice->best = way;
            choice->serving = 0;
        }
    }
}

/* A way on trial starts afresh, since its history may be from another state of the machine. */
static int choice_next(struct parcc_choice *choice, const double *predicted, int count)
{
    int way;
    for (way = 0; way < count; way++) {
        struct parcc_way *history = &choice->ways[way];
        if (way != choice->best && predicted[way] >= 0 &&
            choice_trial_due(choice, predicted, way)) {
            history->trials = PARCC_MIN(history->trials + 1, CHOICE_MOST_TRIALS);
            history->time = history->work = 0;
            return way;
        }
    }
    return choice->best;
}

PARCC_SHARED void parcc_choice_open(struct parcc_choice *choice, const double *predicted, int count)
{
    int last = choice->way;
    choice_elect(choice, predicted, count);
    choice->way = choice_next(choice, predicted, count);
    choice->cost = choice_cost(choice, predicted, choice->way);
    choice->warm =
        choice->started && (choice->way == last || !choice_needs_warming(choice, choice->way));
    choice->warming = 0;
    choice->started = choice->open = true;
}

/* Lets short calls in way 0 go untimed for some epochs, and returns how many. */
static long choice_start_coasting(struct parcc_choice *choice)
{
    long epochs = (long)PARCC_MIN(CHOICE_SAMPLING / choice->call, CHOICE_LONGEST_COAST);
    if (choice->best != 0 || epochs == 0)
        return 0;
    choice->coast = epochs * choice->epoch.calls;
    choice->ended = 0;
    return epochs;
}

PARCC_SHARED void parcc_choice_wait(struct parcc_choice *choice, double time)
{
    int way;
    for (way = 0; way < PARCC_WAYS; way++)
        choice->ways[way].waited += time;
}

/* The best way has served for another epoch, for which the others have waited. */
static void choice_serve(struct parcc_choice *choice)
{
    const struct parcc_epoch *epoch = &choice->epoch;
    struct parcc_way *history = &choice->ways[choice->best];
    double excess = epoch->gaps / (double)epoch->calls - history->gap, elapsed;
    choice->call = epoch->time / (double)epoch->calls;
    choice->unsteadiness += (PARCC_MIN(excess, 2 * choice->call) - choice->unsteadiness) / 8;
    elapsed = epoch->time * (double)(1 + choice_start_coasting(choice));
    if ((choice->serving += elapsed) > 5 * CHOICE_MEMORY)
        history->trials = 0;
    parcc_choice_wait(choice, elapsed);
}

/* Older epochs fade with the time since. The shortest gap falls at once, and rises by degrees. */
static void choice_learn(struct parcc_choice *choice)
{
    const struct parcc_epoch *epoch = &choice->epoch;
    struct parcc_way *history = &choice->ways[choice->way];
    double kept = CHOICE_MEMORY / (CHOICE_MEMORY + epoch->time);
    if (history->work == 0 || epoch->gap < history->gap)
        history->gap = epoch->gap;
    history->gap += (epoch->gap - history->gap) / 8;
    history->time = history->time * kept + epoch->time;
    history->work = history->work * kept + epoch->work;
    if (choice->way == choice->best)
        choice_serve(choice);
    history->waited = 0;
}

PARCC_SHARED void parcc_choice_overrule(struct parcc_choice *choice, double time, double work,
                                        double slowdown)
{
    struct parcc_way *loser = &choice->ways[choice->way];
    *loser = (struct parcc_way){time * slowdown, work, choice->ways[0].gap, 0, loser->trials};
    choice->ways[0].time += time;
    choice->ways[0].work += work;
    choice->call = time;
    choice->open = false;
    choice->epoch = (struct parcc_epoch){0};
}

PARCC_SHARED void parcc_choice_report(struct parcc_choice *choice, long began, long ended,
                                      double work, bool typical)
{
    struct parcc_epoch *epoch = &choice->epoch;
    double time = (double)(ended - began);
    double gap = choice->ended ? (double)(began - choice->ended) : choice->ways[choice->way].gap;
    choice->ended = ended;
    if (!choice->warm && (choice->warming += time) < CHOICE_LONGEST_WARMING && !typical)
        return;
    epoch->gap = epoch->calls++ ? PARCC_MIN(epoch->gap, gap) : gap;
    epoch->gaps += gap;
    epoch->time += time;
    epoch->work += work;
    if (epoch->time < CHOICE_EPOCH)
        return;
    if (choice->warm)
        choice_learn(choice);
    choice->open = !choice->warm;
    choice->warm = true;
    *epoch = (struct parcc_epoch){0};
}
