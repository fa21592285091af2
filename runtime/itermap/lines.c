/* A hash table from each page to a mask of its lines. */
#include "itermap/lines.h"

enum { LINES_LINE = 64, LINES_PAGE = 64 * LINES_LINE, LINES_FIRST_CAPACITY = 256 };

struct lines_page {
    uintptr_t number;
    uint64_t mask; /* 0 in a free slot */
};

static struct {
    struct lines_page *slots, *last;
    unsigned long count, capacity;
} lines_table;

static struct lines_page *lines_slot(uintptr_t number)
{
    unsigned long at = number * 0x9e3779b97f4a7c15ul >> 32, last = lines_table.capacity - 1;
    while (lines_table.slots[at & last].mask && lines_table.slots[at & last].number != number)
        at++;
    return &lines_table.slots[at & last];
}

static void lines_grow(void)
{
    struct lines_page *old = lines_table.slots;
    unsigned long i, capacity = lines_table.capacity;
    lines_table.capacity = capacity ? 4 * capacity : LINES_FIRST_CAPACITY;
    lines_table.slots = parcc_alloc(lines_table.capacity, sizeof *old, true);
    for (i = 0; i < capacity; i++)
        if (old[i].mask)
            *lines_slot(old[i].number) = old[i];
    parcc_release(old);
}

static struct lines_page *lines_enter(uintptr_t number)
{
    struct lines_page *page;
    if (2 * lines_table.count >= lines_table.capacity)
        lines_grow();
    page = lines_slot(number);
    lines_table.count += !page->mask;
    page->number = number;
    return page;
}

PARCC_SHARED void parcc_lines_mark(struct parcc_range range)
{
    uintptr_t at;
    for (at = range.begin & -(uintptr_t)LINES_LINE; at < range.end; at += LINES_LINE) {
        if (!lines_table.last || lines_table.last->number != at / LINES_PAGE)
            lines_table.last = lines_enter(at / LINES_PAGE);
        lines_table.last->mask |= (uint64_t)1 << at % LINES_PAGE / LINES_LINE;
    }
}

static int lines_compare(const void *a, const void *b)
{
    const struct lines_page *x = a, *y = b;
    return (x->number > y->number) - (x->number < y->number);
}

PARCC_SHARED void parcc_lines_take(parcc_spans *set)
{
    struct lines_page *pages = lines_table.slots;
    unsigned long i, count = 0;
    if (!pages)
        return;
    for (i = 0; i < lines_table.capacity; i++)
        if (pages[i].mask)
            pages[count++] = pages[i];
    qsort(pages, count, sizeof *pages, lines_compare);
    for (i = 0; i < count; i++) {
        for (; pages[i].mask; pages[i].mask &= pages[i].mask - 1) {
            uintptr_t at = pages[i].number * LINES_PAGE +
                           (uintptr_t)__builtin_ctzl(pages[i].mask) * LINES_LINE;
            parcc_spans_add(set, at, at + LINES_LINE);
        }
    }
    parcc_release(pages);
    memset(&lines_table, 0, sizeof lines_table);
}
