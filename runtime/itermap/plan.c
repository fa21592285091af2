/* The states of the directory and the plans between them form an automaton, built as it is used. */
#include "itermap/plan.h"

#include "itermap/parts.h"
#include "itermap/route.h"

enum {
    PLAN_STATES = 2 * PARCC_PLANS,
    PLAN_MOST_SEGMENTS = 1 << 21 /* in all states together */
};

/* Index 0 of each is for what is not kept. */
static struct {
    struct parcc_directory states[PLAN_STATES];
    struct parcc_plan plans[PARCC_PLANS];
    int last_state, last_plan, current;
    long segments;
} plan_automaton;

PARCC_SHARED const struct parcc_directory *parcc_plan_directory(void)
{
    if (plan_automaton.states[plan_automaton.current].segments.count == 0)
        parcc_plan_forget();
    return &plan_automaton.states[plan_automaton.current];
}

static void plan_swap_states(int a, int b)
{
    struct parcc_directory state = plan_automaton.states[a];
    plan_automaton.states[a] = plan_automaton.states[b];
    plan_automaton.states[b] = state;
}

static void plan_drop_all(void)
{
    plan_swap_states(0, plan_automaton.current);
    plan_automaton.segments = plan_automaton.current = 0;
    plan_automaton.last_state = plan_automaton.last_plan = 0;
}

PARCC_SHARED void parcc_plan_forget(void)
{
    plan_drop_all();
    parcc_directory_reset(plan_automaton.states);
}

/* Gives the current state a number, the same as any equal state had. */
static int plan_intern(void)
{
    const struct parcc_directory *states = plan_automaton.states;
    int i;
    for (i = plan_automaton.last_state; i > 0 && !plan_automaton.current; i--)
        if (parcc_directory_equals(&states[i], states))
            plan_automaton.current = i;
    if (!plan_automaton.current) {
        plan_automaton.segments += states->segments.count;
        plan_swap_states(0, plan_automaton.current = ++plan_automaton.last_state);
    }
    return plan_automaton.current;
}

/* Makes the current state one that may be changed. */
static void plan_leave_state(void)
{
    struct parcc_directory *states = plan_automaton.states, *kept = &states[plan_automaton.current];
    if (kept != states)
        parcc_directory_copy(states, kept);
    plan_automaton.current = 0;
}

/* A site that moves nothing gains nothing from parts. Unless cyclic, they cover one block, from its
 * first column. */
static void plan_simplify(struct parcc_buffer *script, int parts)
{
    struct parcc_part *part = (struct parcc_part *)script->start;
    int i;
    if (PARCC_BUFFER_SIZE(*script) != parts * (long)sizeof *part)
        return;
    for (i = 1; i < parts; i++) {
        part->units.first = PARCC_MIN(part->units.first, part[i].units.first);
        part->units.end = PARCC_MAX(part->units.end, part[i].units.end);
        part->window.end = PARCC_MAX(part->window.end, part[i].window.end);
    }
    script->log.next = (char *)(part + (part->units.first < part->units.end));
}

static void plan_write(struct parcc_plan *plan, struct parcc_deal *deal, int sites)
{
    static parcc_flows flows;
    long at, count = (long)deal->parts * sites;
    int site;
    if (!plan->scripts)
        plan->scripts = parcc_alloc(sites, sizeof *plan->scripts, true);
    for (site = 0; site < sites; site++)
        PARCC_BUFFER_CLEAR(plan->scripts[site]);
    plan->traffic = (struct parcc_traffic){0};
    plan->replayed = false;
    plan_leave_state();
    parcc_exchange_open(plan_automaton.states, deal->accesses, deal->parts, sites);
    for (at = 0; at < count; at += sites) {
        parcc_exchange_next(&flows);
        parcc_route(&flows, deal->accesses + at, deal->shares + at, sites, plan->scripts,
                    &plan->traffic);
    }
    parcc_exchange_close();
    for (site = 0; deal->parts != PARCC_CYCLIC_PARTS && site < sites; site++)
        plan_simplify(&plan->scripts[site], deal->parts);
}

static struct parcc_plan *plan_find(long deal)
{
    int i, from = plan_intern();
    for (i = plan_automaton.last_plan; i > 0; i--)
        if (plan_automaton.plans[i].deal == deal && plan_automaton.plans[i].from == from)
            return &plan_automaton.plans[i];
    return NULL;
}

PARCC_SHARED const struct parcc_plan *parcc_plan(struct parcc_deal *deal, int sites)
{
    struct parcc_plan *plan = plan_automaton.plans;
    parcc_plan_directory();
    if (!deal->recurs) {
        plan_write(plan, deal, sites);
        return plan;
    }
    if (plan_automaton.last_plan == PARCC_PLANS - 1 ||
        plan_automaton.last_state >= PLAN_STATES - 2 ||
        plan_automaton.segments > PLAN_MOST_SEGMENTS)
        plan_drop_all();
    if ((plan = plan_find(deal->serial))) {
        plan->replayed = true;
        plan_automaton.current = plan->to;
        return plan;
    }
    plan = &plan_automaton.plans[++plan_automaton.last_plan];
    plan->slot = plan_automaton.last_plan;
    plan->deal = deal->serial;
    plan->from = plan_automaton.current;
    plan_write(plan, deal, sites);
    plan->to = plan_intern();
    return plan;
}
