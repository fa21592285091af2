/* The baton is a tally, followed by the context. */
#include "itermap/baton.h"

#include "itermap/link.h"

static struct parcc_buffer baton_held;

static struct parcc_tally *baton_take(int site)
{
    PARCC_BUFFER_CLEAR(baton_held);
    parcc_link_receive(site, &baton_held);
    return (struct parcc_tally *)baton_held.start;
}

PARCC_SHARED struct parcc_tally parcc_baton_circle(struct parcc_leg leg, void *context, long size)
{
    const struct parcc_tally none = {0, 0}, *tally;
    PARCC_BUFFER_CLEAR(baton_held);
    parcc_buffer_add(&baton_held, &none, sizeof none);
    parcc_buffer_add(&baton_held, context, size);
    parcc_link_send(leg.to, baton_held.start, PARCC_BUFFER_SIZE(baton_held));
    parcc_link_wait();
    tally = baton_take(leg.from);
    memcpy(context, tally + 1, size);
    return *tally;
}

PARCC_SHARED void parcc_baton_carry(struct parcc_leg leg, const struct parcc_task *task,
                                    parcc_records *records, struct parcc_outcome *outcome)
{
    struct parcc_tally *tally = baton_take(leg.from);
    long began = parcc_os_nanoseconds();
    tally->logged += parcc_records_size(records);
    parcc_records_merge(records, (parcc_merge_fn *)parcc_task_code(leg.merge), tally + 1, task->fp,
                        outcome);
    tally->merging += parcc_os_nanoseconds() - began;
    parcc_link_send(leg.to, baton_held.start, PARCC_BUFFER_SIZE(baton_held));
}
