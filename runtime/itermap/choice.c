/* The learning half of the cost model. It reads no clock, so tests can feed it any history. */
#include "itermap/choice.h"

#include "itermap/support.h"

/* In nanoseconds. */
#define CHOICE_EPOCH 2e5
#define CHOICE_LONG_CALL 1e6
#define CHOICE_LONGEST_WARMING 2e6
#define CHOICE_MEMORY 2e7   /* several time slices, so that a stolen core shows in the mean */
#define CHOICE_SAMPLING 4e4 /* between timed calls, on average, so that timing does not show */

enum {
    CHOICE_PATIENCE = 16, /* a first trial may lose 1/16 of the time so far; later ones less */
    CHOICE_MOST_PATIENCE = 512,
    CHOICE_LONGEST_COAST = 128 /* epochs */
};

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

/* An epoch is at least one call, and trials grow rarer as they fail. A way
 * that lost against its prediction gets its next chance early, since first touches of memory or a
 * busy moment may be why. One that even its prediction puts behind must wait longer. */
static bool choice_trial_due(const struct parcc_choice *choice, const double *predicted, int way)
{
    double best = choice_cost(choice, predicted, choice->best);
    double slowdown = PARCC_MAX(choice_cost(choice, predicted, way) / best, 4.0 / 3);
    double loss = (1 + choice_needs_warming(choice, way)) *
                  PARCC_MAX(choice->call * slowdown, CHOICE_EPOCH) * (1 - 1 / slowdown);
    double doubt = way > 0 ? PARCC_MAX(predicted[way] / best, 1) : 1;
    int patience = predicted[way] < 0.8 * best ? CHOICE_PATIENCE / 4 : CHOICE_PATIENCE;
    patience = PARCC_MIN(patience << 2 * choice->ways[way].trials, CHOICE_MOST_PATIENCE);
    return choice->ways[way].waited >= loss * doubt * patience;
}

static void choice_elect(struct parcc_choice *choice, const double *predicted, int count)
{
    int way;
    for (way = 0; way < count; way++) {
        double margin = choice->started ? 0.97 : 1;
        if (predicted[way] >= 0 && (predicted[choice->best] < 0 ||
                                    choice_cost(choice, predicted, way) <
                                        margin * choice_cost(choice, predicted, choice->best))) {
            choice->best = way;
            choice->serving = 0;
        }
    }
}

static int choice_next(struct parcc_choice *choice, const double *predicted, int count)
{
    int way;
    for (way = 0; way < count; way++) {
        struct parcc_way *history = &choice->ways[way];
        if (way != choice->best && predicted[way] >= 0 &&
            choice_trial_due(choice, predicted, way)) {
            history->trials += 1 << 2 * history->trials < CHOICE_MOST_PATIENCE;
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

/* The best way has served for another epoch. */
static void choice_serve(struct parcc_choice *choice)
{
    struct parcc_way *history = &choice->ways[choice->best];
    double calls = (double)choice->calls, elapsed = choice->time;
    double excess = choice->gaps / calls - history->gap;
    int way;
    choice->call = choice->time / calls;
    choice->unsteadiness += (PARCC_MIN(excess, 2 * choice->call) - choice->unsteadiness) / 8;
    if (choice->best == 0) {
        long epochs = (long)PARCC_MIN(CHOICE_SAMPLING / choice->call, CHOICE_LONGEST_COAST);
        choice->coast = epochs * choice->calls;
        choice->ended = epochs ? 0 : choice->ended;
        elapsed *= (double)(epochs + 1);
    }
    if ((choice->serving += elapsed) > 5 * CHOICE_MEMORY)
        history->trials = 0;
    for (way = 0; way < PARCC_WAYS; way++)
        choice->ways[way].waited += elapsed;
}

static void choice_learn(struct parcc_choice *choice)
{
    struct parcc_way *history = &choice->ways[choice->way];
    double kept = CHOICE_MEMORY / (CHOICE_MEMORY + choice->time);
    if (history->work == 0 || choice->gap < history->gap)
        history->gap = choice->gap;
    history->gap += (choice->gap - history->gap) / 8;
    history->time = history->time * kept + choice->time;
    history->work = history->work * kept + choice->work;
    if (choice->way == choice->best)
        choice_serve(choice);
    history->waited = 0;
}

static void choice_clear_epoch(struct parcc_choice *choice)
{
    choice->calls = 0;
    choice->time = choice->work = choice->gaps = 0;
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
    choice_clear_epoch(choice);
}

PARCC_SHARED void parcc_choice_report(struct parcc_choice *choice, long began, long ended,
                                      double work, bool typical)
{
    double time = (double)(ended - began);
    double gap = choice->ended ? (double)(began - choice->ended) : choice->ways[choice->way].gap;
    choice->ended = ended;
    if (!choice->warm && (choice->warming += time) < CHOICE_LONGEST_WARMING && !typical)
        return;
    choice->gap = choice->calls++ ? PARCC_MIN(choice->gap, gap) : gap;
    choice->gaps += gap;
    choice->time += time;
    choice->work += work;
    if (choice->time < CHOICE_EPOCH)
        return;
    if (choice->warm)
        choice_learn(choice);
    choice->open = !choice->warm;
    choice->warm = true;
    choice_clear_epoch(choice);
}
