/* The cost model's learning, on simulated times. */
#include "check.h"

#include "itermap/choice.h"

/* Makes calls for `duration` nanoseconds, and returns their mean time. Way 1 is held up for 4 ms
 * whenever it has run for `slice`, if that is not 0. */
static double simulate(struct parcc_choice *choice, const double *predicted, const double *actual,
                       double slice, double duration)
{
    double now = 0, running = 0;
    long calls = 0;
    for (; now < duration; calls++) {
        if (choice->coast > 0) {
            choice->coast--;
            now += actual[0];
            continue;
        }
        if (!choice->open)
            parcc_choice_open(choice, predicted, 2);
        double time = actual[choice->way];
        if (slice > 0 && choice->way == 1 && (running += time) > slice) {
            running = 0;
            time += 4e6;
        }
        parcc_choice_report(choice, time, 1, true);
        now += time;
    }
    return now / (double)calls;
}

#define PAIR(a, b) ((double[]){a, b})
#define FRESH (&(struct parcc_choice){0})

int main(void)
{
    struct parcc_choice choice = {0};
    /* Right predictions lose little to trials, and wrong ones are corrected. */
    CHECK(simulate(FRESH, PAIR(2e4, 1e4), PAIR(2e4, 1e4), 0, 1e9) < 1.01e4);
    CHECK(simulate(FRESH, PAIR(2e4, 1e4), PAIR(1e4, 5e4), 0, 1e9) < 1.02e4);
    CHECK(simulate(FRESH, PAIR(1e4, 2e4), PAIR(2e4, 1e4), 0, 1e9) < 1.03e4);
    /* A long call is not tried in a way that is predicted to be far slower, or is ruled out. */
    CHECK(simulate(FRESH, PAIR(3e8, 1e7), PAIR(3e8, 1e7), 0, 1e10) == 1e7);
    CHECK(simulate(FRESH, PAIR(-1, 1e4), PAIR(1, 1e4), 0, 1e9) == 1e4);
    /* A core is stolen, and then given back. */
    CHECK(simulate(&choice, PAIR(2e4, 1e4), PAIR(2e4, 1e4), 0, 1e9) < 1.01e4);
    CHECK(simulate(&choice, PAIR(2e4, 1e4), PAIR(2e4, 1e4), 1e6, 2e9) < 2.1e4);
    CHECK(simulate(&choice, PAIR(2e4, 1e4), PAIR(2e4, 1e4), 0, 5e9) < 1.1e4);
    /* One hiccup does not unseat the better way for long. */
    CHECK(simulate(FRESH, PAIR(2e4, 1e4), PAIR(2e4, 1e4), 2e8, 2e9) < 1.04e4);
    return 0;
}
