/* A cost model that answers at random, and takes every loop for long enough to audition. These
 * definitions replace the runtime's weak ones. */
#include "itermap/cost.h"

static int draw(int count)
{
    static unsigned long state = 1;
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    return (int)((state >> 33) % (unsigned)count);
}

__attribute__((constructor)) static void admit_small_calls(void)
{
    parcc_threshold = 16;
}

double parcc_cost_rate(const struct parcc_model *model, int flags)
{
    return draw(2) ? 1e6 : 0.1;
}

/* Later ways are favoured, since a loop's first call may be its only one. */
void parcc_choice_open(struct parcc_choice *choice, const double *predicted, int count)
{
    do
        choice->way = count - 1 - (draw(3) ? 0 : draw(count));
    while (predicted[choice->way] < 0);
    choice->coast = choice->way == 0 ? draw(3) : 0;
}
