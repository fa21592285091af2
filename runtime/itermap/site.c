/* The first rank of a site other than rank 0's. It moves data as ordered, and runs its node's crew
 * on the mirror that they share. It decides nothing. */
#include "itermap/site.h"

#include "itermap/changes.h"
#include "itermap/collective.h"
#include "itermap/crew.h"
#include "itermap/plan.h"
#include "itermap/post.h"

#include "shmdev/huge.h"

static struct {
    struct parcc_buffer scripts[PARCC_PLANS];
    struct parcc_course courses[PARCC_PLANS]; /* of each script's sum, the last time */
    struct parcc_buffer twin, log, message;
    struct parcc_reply reply;
    const struct parcc_leg *leg; /* null unless the order roves */
    bool has_huge_pages;
} site_state;

/* A share that is too small to divide wakes no more ranks than it has chunks. */
static int site_members(const struct parcc_task *task)
{
    long chunks = (task->units.end - task->units.first) / task->least;
    if (task->flags & PARCC_TASK_PATIENT)
        return parcc_crew_size();
    return (int)PARCC_MIN(PARCC_MAX(chunks, 1), parcc_crew_cores());
}

static void site_deliver_logs(const struct parcc_task *task, int members)
{
    static parcc_records records;
    int rank;
    for (rank = 0; rank < members; rank++) {
        long size = PARCC_BUFFER_SIZE(site_state.log);
        const char *log = rank ? parcc_crew_log(rank, &size) : site_state.log.start;
        if (site_state.leg)
            parcc_records_add(&records, log, log + size);
        else
            parcc_buffer_add(&site_state.message, log, size);
    }
    if (site_state.leg)
        parcc_baton_carry(*site_state.leg, task, &records, &site_state.reply.outcome);
}

static void site_run(const struct parcc_assignment *assignment, const struct parcc_player *player)
{
    int members = site_members(&assignment->task);
    struct parcc_outcome outcome = {0};
    long i, count;
    const struct parcc_panel *twinned = parcc_script_twinned(player, &count);
    const char *twin;
    PARCC_BUFFER_CLEAR(site_state.twin);
    PARCC_BUFFER_CLEAR(site_state.log);
    for (i = 0; i < count; i++)
        parcc_buffer_add(&site_state.twin, (char *)twinned[i].first.begin + assignment->offset,
                         (long)(twinned[i].first.end - twinned[i].first.begin));
    parcc_crew_fork(assignment, members);
    parcc_crew_join(assignment, &site_state.log, &outcome);
    parcc_outcome_follow(&site_state.reply.outcome, &outcome);
    for (i = 0, twin = site_state.twin.start; i < count;
         twin += twinned[i].first.end - twinned[i].first.begin, i++)
        parcc_changes_find(&site_state.message, twinned[i].first, twin,
                           (char *)twinned[i].first.begin + assignment->offset);
    site_state.reply.changes_size = PARCC_BUFFER_SIZE(site_state.message);
    site_deliver_logs(&assignment->task, members);
}

static void site_play(const struct parcc_order *order, struct parcc_assignment *assignment)
{
    struct parcc_player player = parcc_script_start(&site_state.scripts[order->slot]);
    struct parcc_reply *reply = &site_state.reply;
    PARCC_BUFFER_CLEAR(site_state.message);
    *reply = (struct parcc_reply){{.raised = reply->outcome.raised}, reply->timed, 0};
    while (parcc_script_next(&player, assignment)) {
        long began = parcc_os_nanoseconds();
        site_run(assignment, &player);
        reply->timed += order->timed ? parcc_os_nanoseconds() - began : 0;
    }
    if (order->replies) {
        parcc_buffer_add(&site_state.message, reply, sizeof *reply);
        parcc_link_send(0, site_state.message.start, PARCC_BUFFER_SIZE(site_state.message));
        *reply = (struct parcc_reply){0};
    }
}

static void site_obey(const struct parcc_order *order, struct parcc_letter letter, long offset)
{
    struct parcc_assignment assignment = {.offset = offset};
    struct parcc_buffer *script = &site_state.scripts[order->slot];
    if (order->works) {
        const struct parcc_task *task = parcc_post_read(&letter, sizeof *task);
        assignment.task = *task;
        assignment.task.course =
            order->replayed ? site_state.courses[order->slot] : (struct parcc_course){0, 0};
        assignment.context = parcc_post_read(&letter, task->context_size);
        assignment.list =
            parcc_post_read(&letter, task->table.listed * (long)sizeof *assignment.list);
        site_state.leg = order->roves ? parcc_post_read(&letter, sizeof *site_state.leg) : NULL;
    }
    if (!order->replayed) {
        PARCC_BUFFER_CLEAR(*script);
        parcc_buffer_add(script, letter.at, letter.end - letter.at);
        if (site_state.has_huge_pages)
            parcc_script_each_bulk(script, parcc_huge_make_all);
    }
    site_play(order, &assignment);
    site_state.courses[order->slot] = parcc_sum_course();
}

PARCC_SHARED void parcc_site_serve(const struct parcc_mirror *mirror)
{
    const struct parcc_order *order;
    site_state.has_huge_pages = mirror->file >= 0 && parcc_huge_start(mirror->file);
    do {
        struct parcc_letter letter = parcc_post_receive();
        order = parcc_post_read(&letter, sizeof *order);
        if (order->kind == PARCC_ORDER_SCRIPT)
            site_obey(order, letter, mirror->offset);
        else if (order->kind == PARCC_ORDER_ZONES)
            parcc_mirror_fence(mirror, parcc_post_read(&letter, sizeof parcc_zones));
        else if (order->kind == PARCC_ORDER_ECHO)
            parcc_link_send(0, letter.at, letter.end - letter.at);
        parcc_link_wait();
        if (order->kind == PARCC_ORDER_SUMMONS)
            parcc_collective_join();
    } while (order->kind != PARCC_ORDER_QUIT);
}
