/* The first rank of a site other than rank 0's. It moves data as ordered, and runs its node's crew
 * on the mirror that they share. It decides nothing. */
#include "itermap/site.h"

#include "itermap/changes.h"
#include "itermap/collective.h"
#include "itermap/crew.h"

static struct parcc_buffer site_order, site_twin, site_log, site_reply;

static const void *site_read(const char **at, long size)
{
    const char *part = *at;
    *at += parcc_round_up(size, PARCC_ORDER_ALIGNMENT);
    return part;
}

static void site_move_data(const char *at, long offset)
{
    while (at < site_order.log.next) {
        const struct parcc_move *move = site_read(&at, sizeof *move);
        const struct parcc_range *ranges = site_read(&at, move->ranges * (long)sizeof *ranges);
        parcc_link_move(move->direction, move->site, ranges, move->ranges, offset);
    }
    parcc_link_wait();
}

static void site_run(const struct parcc_assignment *assignment, const struct parcc_range *twinned,
                     long count)
{
    int guest, members = assignment->task.flags & PARCC_TASK_PATIENT ? parcc_crew_size()
                                                                     : parcc_crew_cores();
    struct parcc_reply reply = {.elapsed = -parcc_os_nanoseconds()};
    const char *twin;
    long i, size;
    PARCC_BUFFER_CLEAR(site_twin);
    PARCC_BUFFER_CLEAR(site_log);
    PARCC_BUFFER_CLEAR(site_reply);
    for (i = 0; i < count; i++)
        parcc_buffer_add(&site_twin, (char *)twinned[i].begin + assignment->offset,
                         (long)(twinned[i].end - twinned[i].begin));
    parcc_crew_fork(assignment, members);
    parcc_crew_join(assignment, &site_log, &reply.outcome);
    for (i = 0, twin = site_twin.start; i < count; twin += twinned[i].end - twinned[i].begin, i++)
        parcc_changes_find(&site_reply, twinned[i], twin,
                           (char *)twinned[i].begin + assignment->offset);
    reply.changes_size = PARCC_BUFFER_SIZE(site_reply);
    parcc_buffer_add(&site_reply, site_log.start, PARCC_BUFFER_SIZE(site_log));
    for (guest = 1; guest < members; guest++) {
        const char *log = parcc_crew_log(guest, &size);
        parcc_buffer_add(&site_reply, log, size);
    }
    reply.elapsed += parcc_os_nanoseconds();
    parcc_buffer_add(&site_reply, &reply, sizeof reply);
    parcc_link_send(0, &site_reply);
}

static void site_obey(const struct parcc_order *order, const char *at, long offset)
{
    struct parcc_assignment assignment = {order->task, NULL, NULL, offset};
    const struct parcc_range *twinned;
    assignment.context = site_read(&at, order->task.context_size);
    assignment.list = site_read(&at, order->task.table.listed * (long)sizeof *assignment.list);
    twinned = site_read(&at, order->twinned * (long)sizeof *twinned);
    site_move_data(at, offset);
    if (order->task.units.first < order->task.units.end)
        site_run(&assignment, twinned, order->twinned);
}

PARCC_SHARED void parcc_site_serve(long offset)
{
    for (;;) {
        const struct parcc_order *order;
        const char *at;
        PARCC_BUFFER_CLEAR(site_order);
        parcc_link_receive(0, &site_order);
        at = site_order.start;
        order = site_read(&at, sizeof *order);
        if (order->kind == PARCC_ORDER_QUIT)
            return;
        if (order->kind == PARCC_ORDER_ECHO)
            parcc_link_send(0, &site_order);
        else if (order->kind == PARCC_ORDER_SUMMONS)
            parcc_collective_join();
        else
            site_obey(order, at, offset);
        parcc_link_wait();
    }
}
