/* The Iteration Mapping Table and its next-chunk iterator. */
#include "itermap/table.h"

#include "embedding.h"

enum {
    TABLE_MOST_UNITS = 1 << 26,
    TABLE_LINE = 16, /* iterations that fill a cache line or a vector, typically */
    TABLE_FEWEST_FIXED = 16,
    TABLE_MOST_FIXED = 1024
};

static long table_divide_up(long dividend, long divisor)
{
    return (dividend - 1) / divisor + 1;
}

static struct parcc_table table_over(struct parcc_run iterations, long period)
{
    struct parcc_table table = {.iterations = iterations, .grain = 1, .period = period};
    long span = period ? period : iterations.end - iterations.first;
    if (span >= TABLE_LINE * 1024L)
        table.grain = TABLE_LINE * table_divide_up(span, (long)TABLE_LINE * TABLE_MOST_UNITS);
    table.units = table_divide_up(span, table.grain);
    return table;
}

PARCC_SHARED struct parcc_table parcc_table_blocks(struct parcc_run iterations, long period)
{
    long span = iterations.end - iterations.first;
    return table_over(iterations, period >= span || period <= -span ? 0
                                  : period < 0                      ? -period
                                                                    : period);
}

PARCC_SHARED struct parcc_table parcc_table_cyclic(struct parcc_run iterations, long period)
{
    struct parcc_table table = table_over(iterations, period);
    table.skipped = (iterations.first % period + period) % period;
    return table;
}

/* Changing this formula changes the rounding of every reassociated sum. */
PARCC_SHARED struct parcc_table parcc_table_fixed(struct parcc_run iterations)
{
    struct parcc_table table = {.iterations = iterations, .fixed = 1};
    long count = iterations.end - iterations.first, blocks = count / 4096;
    if (blocks < TABLE_FEWEST_FIXED)
        blocks = TABLE_FEWEST_FIXED;
    if (blocks > TABLE_MOST_FIXED)
        blocks = TABLE_MOST_FIXED;
    table.grain = table_divide_up(count, blocks);
    table.units = table_divide_up(count, table.grain);
    return table;
}

PARCC_SHARED struct parcc_run parcc_table_share(struct parcc_run units, const int *weights,
                                                int count, int rank)
{
    long size = units.end - units.first, own = weights ? weights[rank] : 1, before = 0, total = own;
    int i;
    for (i = 0; i < count; i++) {
        long other = i == rank ? 0 : weights ? weights[i] : 1;
        before += i < rank ? other : 0;
        total += other;
    }
    units.end = units.first + size * (before + own) / total;
    units.first += size * before / total;
    return units;
}

PARCC_SHARED struct parcc_cursor parcc_table_cursor(const struct parcc_table *table,
                                                    const struct parcc_run *list,
                                                    struct parcc_run units)
{
    struct parcc_cursor cursor = {0};
    long span = table->period ? table->period : table->iterations.end - table->iterations.first;
    long from = units.first * table->grain;
    long to = units.end == table->units ? span : units.end * table->grain;
    if (units.first >= units.end)
        return cursor;
    if (table->listed)
        return (struct parcc_cursor){list, list[units.first].first, list[units.end - 1].end, 1, 1,
                                     0};
    cursor.floor = table->iterations.first;
    cursor.at = table->iterations.first - table->skipped + from;
    cursor.limit = table->period ? table->iterations.end : table->iterations.first + to;
    cursor.width = table->fixed ? table->grain : to - from;
    cursor.stride = table->period ? table->period : cursor.width;
    if (to <= table->skipped)
        cursor.at += cursor.stride;
    return cursor;
}

PARCC_SHARED bool parcc_cursor_next(struct parcc_cursor *cursor, struct parcc_run *run)
{
    long left = cursor->limit - cursor->at;
    if (left <= 0)
        return false;
    run->first = cursor->at < cursor->floor ? cursor->floor : cursor->at;
    run->end = cursor->at + (cursor->width < left ? cursor->width : left);
    if (cursor->list)
        *run = cursor->list[cursor->at];
    cursor->at += cursor->stride < left ? cursor->stride : left;
    return true;
}
