/* Auditions, on a simulated clock. These definitions replace the runtime's weak ones. */
#include "check.h"

#include "itermap/audition.h"

enum { COUNT = 10000000 };

static long now, next, team_cost, waking; /* one rank takes 10 ns for an iteration */

long parcc_os_nanoseconds(void)
{
    return now;
}

void parcc_rounds_run(struct parcc_call *call, double expected)
{
    long count = call->iterations.end - call->iterations.first;
    CHECK(call->iterations.first == next && count > 0 && expected > 0);
    call->outcome = (struct parcc_outcome){.ranks = call->team.ranks};
    if (next == 0)
        call->outcome = (struct parcc_outcome){.error = EDOM, .raised = 1, .ranks = 2};
    next = call->iterations.end;
    now += count * (call->team.ranks > 1 ? team_cost : 10) + waking;
    waking = 0;
}

static struct parcc_call call_of(const struct parcc_step *step, long count, long period)
{
    return (struct parcc_call){
        .step = step, .iterations = {0, count}, .period = period, .team = {2, 1, 2}};
}

/* Returns how many ranks finished the call. */
static int audition(long cost, long wake)
{
    struct parcc_call call = call_of(&(struct parcc_step){0}, COUNT, 4);
    now = next = 0, team_cost = cost, waking = wake;
    parcc_audition_run(&call, 10.0 * COUNT);
    CHECK(next == COUNT && call.outcome.error == EDOM && call.outcome.raised == 1);
    return call.team.ranks;
}

static bool is_due(struct parcc_step step, long count, long period)
{
    struct parcc_call call = call_of(&step, count, period);
    return parcc_audition_is_due(&call, 10.0 * (double)count);
}

int main(void)
{
    CHECK(audition(5, 0) == 2 && now < 1.01 * 5 * COUNT);
    CHECK(audition(5, 4000000) == 2);
    CHECK(audition(50, 0) == 1 && now < 1.05 * 10 * COUNT);

    CHECK(is_due((struct parcc_step){0}, COUNT, 4));
    CHECK(is_due((struct parcc_step){.flags = PARCC_ORDERED}, COUNT, 0));
    CHECK(!is_due((struct parcc_step){0}, COUNT, 0));
    CHECK(!is_due((struct parcc_step){0}, COUNT, COUNT / 8));
    CHECK(!is_due((struct parcc_step){0}, 10000, 4));
    CHECK(!is_due((struct parcc_step){.flags = PARCC_FIXED}, COUNT, 4));
    return 0;
}
