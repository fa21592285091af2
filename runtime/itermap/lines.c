/* A hash table from each page of 64 lines to a mask of them. */
#include "itermap/lines.h"

enum { LINES_PAGE = 64, LINES_FIRST_CAPACITY = 256 };

struct parcc_lines_page {
    uintptr_t number;
    uint64_t mask; /* 0 in a free slot */
};

static struct parcc_lines_page *lines_slot(const struct parcc_lines *lines, uintptr_t number)
{
    unsigned long at = number * 0x9e3779b97f4a7c15ul >> 32, last = lines->capacity - 1;
    while (lines->slots[at & last].mask && lines->slots[at & last].number != number)
        at++;
    return &lines->slots[at & last];
}

static void lines_grow(struct parcc_lines *lines)
{
    struct parcc_lines_page *old = lines->slots;
    unsigned long i, capacity = lines->capacity;
    lines->capacity = capacity ? 4 * capacity : LINES_FIRST_CAPACITY;
    lines->slots = parcc_alloc(lines->capacity, sizeof *old, true);
    for (i = 0; i < capacity; i++)
        if (old[i].mask)
            *lines_slot(lines, old[i].number) = old[i];
    parcc_release(old);
}

static struct parcc_lines_page *lines_enter(struct parcc_lines *lines, uintptr_t number)
{
    struct parcc_lines_page *page;
    if (2 * lines->count >= lines->capacity)
        lines_grow(lines);
    page = lines_slot(lines, number);
    lines->count += !page->mask;
    page->number = number;
    return page;
}

PARCC_SHARED void parcc_lines_mark(struct parcc_lines *lines, struct parcc_range range)
{
    uintptr_t line = range.begin >> lines->shift, end = ((range.end - 1) >> lines->shift) + 1;
    while (line < end) {
        uintptr_t first = line % LINES_PAGE, count = PARCC_MIN(end - line, LINES_PAGE - first);
        if (!lines->last || lines->last->number != line / LINES_PAGE)
            lines->last = lines_enter(lines, line / LINES_PAGE);
        lines->last->mask |= UINT64_MAX >> (LINES_PAGE - count) << first;
        line += count;
    }
}

static int lines_compare(const void *a, const void *b)
{
    const struct parcc_lines_page *x = a, *y = b;
    return (x->number > y->number) - (x->number < y->number);
}

static void lines_add_page(parcc_spans *set, struct parcc_lines_page page, int shift)
{
    uintptr_t line = page.number * LINES_PAGE;
    if (page.mask == UINT64_MAX)
        parcc_spans_add(set, line << shift, (line + LINES_PAGE) << shift);
    else
        for (; page.mask; page.mask >>= 1, line++)
            if (page.mask & 1)
                parcc_spans_add(set, line << shift, (line + 1) << shift);
}

PARCC_SHARED void parcc_lines_take(struct parcc_lines *lines, parcc_spans *set)
{
    struct parcc_lines_page *pages = lines->slots;
    unsigned long i, count = 0;
    if (!pages)
        return;
    for (i = 0; i < lines->capacity; i++)
        if (pages[i].mask)
            pages[count++] = pages[i];
    qsort(pages, count, sizeof *pages, lines_compare);
    for (i = 0; i < count; i++)
        lines_add_page(set, pages[i], lines->shift);
    parcc_release(pages);
    *lines = (struct parcc_lines){.shift = lines->shift};
}
