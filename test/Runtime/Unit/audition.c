/* Auditions, on a simulated clock. These definitions replace the runtime's weak ones. */
#include "check.h"

#include "itermap/audition.h"

enum { COUNT = 10000000 };

static long now, next, team_cost, waking; /* one rank takes 10 ns for an iteration */
static long failing = COUNT;              /* the iteration that abandons the step */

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
    call->outcome.abandoned = failing < next;
    now += count * (call->team.ranks > 1 ? team_cost : 10) + waking;
    waking = 0;
}

static struct parcc_call call_of(const struct parcc_step *step, long count)
{
    return (struct parcc_call){.step = step, .iterations = {0, count}, .team = {2, 1, 2}};
}

/* Returns how many ranks finished the call. */
static int audition(long cost, long wake)
{
    struct parcc_call call = call_of(&(struct parcc_step){0}, COUNT);
    now = next = 0, team_cost = cost, waking = wake;
    parcc_audition_run(&call, 10.0 * COUNT);
    CHECK(call.outcome.error == EDOM && call.outcome.raised == 1);
    CHECK(call.outcome.abandoned ? failing < next : next == COUNT && failing == COUNT);
    return call.team.ranks;
}

static bool is_due(int flags, long count)
{
    struct parcc_call call = call_of(&(struct parcc_step){.flags = flags}, count);
    return parcc_audition_is_due(&call, 10.0 * (double)count);
}

int main(void)
{
    CHECK(audition(5, 0) == 2 && now < 1.02 * 5 * COUNT);
    CHECK(audition(5, 4000000) == 2);
    CHECK(audition(50, 0) == 1 && now < 1.05 * 10 * COUNT);

    /* No slice follows one that gave up. */
    failing = 7;
    audition(5, 0);
    CHECK(next <= COUNT / 256);

    CHECK(is_due(PARCC_ORDERED, COUNT));
    CHECK(!is_due(0, COUNT));
    CHECK(!is_due(PARCC_ORDERED, 10000));
    CHECK(!is_due(PARCC_ORDERED | PARCC_FIXED, COUNT));
    return 0;
}
