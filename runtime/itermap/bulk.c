/* memcpy and memset as steps, so that each node copies or clears its own part. An
 * iteration is one cache line, which makes the nodes' blocks much like their blocks of rows. */
#include "itermap/support.h"

enum { BULK_LINE = 64, BULK_FEWEST_BYTES = 1 << 14 };

struct bulk_context {
    char *to;
    const char *from;
    long size;
    int copies, value; /* what it fills with, if it does not copy */
};

static long bulk_bytes(const struct bulk_context *bulk, long first, long end)
{
    return PARCC_MIN(end * BULK_LINE, bulk->size) - first * BULK_LINE;
}

static long bulk_lines(const struct bulk_context *bulk)
{
    return (bulk->size + BULK_LINE - 1) / BULK_LINE;
}

static void bulk_kernel(const void *context, long offset, long first, long end,
                        struct parcc_log *log)
{
    const struct bulk_context *bulk = context;
    (void)log;
    offset += first * BULK_LINE;
    if (bulk->copies)
        memmove(bulk->to + offset, bulk->from + offset, bulk_bytes(bulk, first, end));
    else
        memset(bulk->to + offset, bulk->value, bulk_bytes(bulk, first, end));
}

static void bulk_footprint(const void *context, long first, long end,
                           struct parcc_footprint *footprint)
{
    const struct bulk_context *bulk = context;
    parcc_depends(footprint, (long)bulk->to);
    parcc_depends(footprint, (long)bulk->from);
    parcc_depends(footprint, bulk->size);
    if (parcc_unchanged(footprint))
        return;
    parcc_piece(footprint, bulk->to + first * BULK_LINE);
    parcc_box(footprint, PARCC_WRITE | PARCC_FULL, bulk_bytes(bulk, first, end), 0, NULL);
    if (bulk->copies) {
        parcc_piece(footprint, bulk->from + first * BULK_LINE);
        parcc_box(footprint, PARCC_READ, bulk_bytes(bulk, first, end), 0, NULL);
    }
}

static void bulk_guard(const void *context, long first, long end, struct parcc_footprint *footprint)
{
    (void)first, (void)end;
    bulk_footprint(context, 0, bulk_lines(context), footprint);
}

static void bulk_alone(const struct bulk_context *bulk)
{
    if (parcc_away && bulk->copies)
        parcc_fetch(bulk->from, bulk->size, PARCC_READ);
    if (parcc_away)
        parcc_fetch(bulk->to, bulk->size, PARCC_WRITE | PARCC_FULL);
    bulk_kernel(bulk, 0, 0, bulk_lines(bulk), NULL);
}

/* In a stay, the step needs a region around it. */
static void bulk_run(struct parcc_bulk *site, struct bulk_context *bulk)
{
    double work = (double)bulk->size / sizeof(long);
    site->region.footprint = bulk_guard;
    site->step.kernel = bulk_kernel;
    site->step.footprint = bulk_footprint;
    if (!site->is_step && !(parcc_away && bulk->size > BULK_FEWEST_BYTES &&
                            parcc_enter(&site->region, bulk, work, 0))) {
        bulk_alone(bulk);
        return;
    }
    parcc_split(&site->step, bulk, sizeof *bulk, 0, bulk_lines(bulk), 0, work);
    if (!site->is_step)
        parcc_leave();
}

PARCC_SHARED void parcc_copy(struct parcc_bulk *site, void *to, const void *from, long size)
{
    bulk_run(site, &(struct bulk_context){to, from, size, 1, 0});
}

PARCC_SHARED void parcc_fill(struct parcc_bulk *site, void *to, int value, long size)
{
    bulk_run(site, &(struct bulk_context){to, NULL, size, 0, value});
}
