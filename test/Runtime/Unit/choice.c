/* The cost model's learning, on simulated times. */
#include "check.h"

#include "itermap/choice.h"

/* All times are in nanoseconds. */
typedef struct Machine {
    double predicted[2], actual[2];
    double after[2]; /* the code that follows a call */
    double pause;    /* follows every third call */
    double slice;    /* if not 0, way 1 is held up for 4 ms whenever it has run this long */
} Machine;

/* Makes calls for some seconds, and returns their mean time with the code that follows. */
static double simulate(struct parcc_choice *choice, double seconds, Machine machine)
{
    static double now = 1;
    double start = now, running = 0;
    long calls = 0;
    for (; now < start + seconds * 1e9; calls++) {
        bool coasts = parcc_choice_coasts(choice);
        if (!coasts && !choice->open)
            parcc_choice_open(choice, machine.predicted, 2);
        int way = coasts ? 0 : choice->way;
        double time = machine.actual[way];
        if (machine.slice > 0 && way == 1 && (running += time) > machine.slice) {
            running = 0;
            time += 4e6;
        }
        if (!coasts)
            parcc_choice_report(choice, (long)now, (long)(now + time), 1, true);
        now += time + machine.after[way] + (calls % 3 ? 0 : machine.pause);
    }
    return (now - start) / (double)calls;
}

#define ON(...) ((Machine){.predicted = __VA_ARGS__})
#define FRESH (&(struct parcc_choice){0})

int main(void)
{
    /* Right predictions lose little to trials, and wrong ones are corrected. */
    CHECK(simulate(FRESH, 1, ON({2e4, 1e4}, {2e4, 1e4})) < 1.01e4);
    CHECK(simulate(FRESH, 1, ON({2e4, 1e4}, {1e4, 5e4})) < 1.02e4);
    CHECK(simulate(FRESH, 1, ON({1e4, 2e4}, {2e4, 1e4})) < 1.03e4);

    /* A way that is predicted to be far slower waits long for a trial; one ruled out gets none. */
    CHECK(simulate(FRESH, 4, ON({3e8, 1e7}, {3e8, 1e7})) == 1e7);
    CHECK(simulate(FRESH, 1, ON({-1, 1e4}, {1, 1e4})) == 1e4);

    /* A core is stolen, and then given back. */
    struct parcc_choice choice = {0};
    CHECK(simulate(&choice, 1, ON({2e4, 1e4}, {2e4, 1e4})) < 1.01e4);
    CHECK(simulate(&choice, 2, ON({2e4, 1e4}, {2e4, 1e4}, .slice = 1e6)) < 2.1e4);
    CHECK(simulate(&choice, 5, ON({2e4, 1e4}, {2e4, 1e4})) < 1.1e4);
    /* A rare hiccup does not unseat the better way for long. */
    CHECK(simulate(FRESH, 2, ON({2e4, 1e4}, {2e4, 1e4}, .slice = 2e8)) < 1.04e4);

    /* A quicker way loses if it slows the code after it by more, and only then. */
    CHECK(simulate(FRESH, 2, ON({4e4, 2e4}, {4e4, 2e4}, {5e4, 15e4})) < 1.05 * 9e4);
    CHECK(simulate(FRESH, 2, ON({4e4, 2e4}, {4e4, 2e4}, {5e4, 6e4})) < 1.02 * 8e4);
    /* A way that an audition overruled is not used again at once. */
    choice = (struct parcc_choice){0};
    parcc_choice_open(&choice, (double[]){2e7, 1e7}, 2);
    CHECK(choice.way == 1);
    parcc_choice_overrule(&choice, 2e7, 1, 5);
    CHECK(simulate(&choice, 0.5, ON({2e7, 1e7}, {2e7, 1e8})) == 2e7);
    /* Time for which its region ran as written brings it a trial. */
    parcc_choice_wait(&choice, 1e10);
    parcc_choice_open(&choice, (double[]){2e7, 1e7}, 2);
    CHECK(choice.way == 1);

    /* Irregular gaps are ignored. */
    CHECK(simulate(FRESH, 9, ON({4e6, 2e6}, {4e6, 2e6}, .pause = 9e6)) < 1.02 * 5e6);
    return 0;
}
