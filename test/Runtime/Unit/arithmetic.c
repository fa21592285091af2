/* The parts of the runtime that need no other rank, against brute force: tables, sets of addresses,
 * boxes, the guard and the inspector's groups. */
#include "check.h"

#include "itermap/access.h"
#include "itermap/groups.h"

enum { SPACE = 4096, TRIALS = 2000 };

/* Deals a table to ranks, and checks that each iteration goes to one of them, in order. */
static void deal(const struct parcc_table *table, const struct parcc_run *list, int ranks,
                 const int *weights, int *rank_of)
{
    long lower = table->iterations.first, count = table->iterations.end - lower;
    memset(rank_of, -1, count * sizeof *rank_of);
    for (int rank = 0; rank < ranks; rank++) {
        struct parcc_run run, all = {0, table->units};
        struct parcc_cursor cursor =
            parcc_table_cursor(table, list, parcc_table_share(all, weights, ranks, rank));
        for (long reached = lower; parcc_cursor_next(&cursor, &run); reached = run.end) {
            CHECK(reached <= run.first && run.first < run.end && run.end <= lower + count);
            CHECK(!table->fixed ||
                  ((run.first - lower) % table->grain == 0 && run.end - run.first <= table->grain));
            for (long i = run.first - lower; i < run.end - lower; i++) {
                CHECK(rank_of[i] == -1);
                rank_of[i] = rank;
            }
        }
    }
    for (long i = 0; i < count; i++)
        CHECK(rank_of[i] >= 0);
}

static void test_tables(void)
{
    static int rank_of[50000];
    int weights[] = {(int)draw(5) + 1, (int)draw(5), (int)draw(5), 1, 1, 7, 1};
    long count = 1 + draw(draw(20) ? 100 : 50000), lower = draw(200) - 100;
    long period = draw(2) ? draw(2 * count) - count : 0;
    struct parcc_run iterations = {lower, lower + count};
    struct parcc_table table = parcc_table_blocks(iterations, period);
    deal(&table, NULL, 1 + (int)draw(7), draw(2) ? weights : NULL, rank_of);
    for (long i = labs(period); period && i < count; i++)
        CHECK(rank_of[i] == rank_of[i - labs(period)]);
    table = parcc_table_fixed(iterations);
    deal(&table, NULL, 1 + (int)draw(7), NULL, rank_of);
}

/* An iteration keeps its rank as the range around it shrinks. */
static void test_cyclic_table(void)
{
    int whole[200], rest[200], ranks = 1 + (int)draw(7);
    long lower = draw(200) - 100, count = 1 + draw(200), gone = draw(count), period = 1 + draw(40);
    struct parcc_table table = parcc_table_cyclic((struct parcc_run){lower, lower + count}, period);
    deal(&table, NULL, ranks, NULL, whole);
    table = parcc_table_cyclic((struct parcc_run){lower + gone, lower + count}, period);
    deal(&table, NULL, ranks, NULL, rest);
    CHECK(memcmp(whole + gone, rest, (count - gone) * sizeof *rest) == 0);
}

static void test_huge_table(void)
{
    struct parcc_table table = parcc_table_blocks((struct parcc_run){-5, 1L << 62}, 0);
    struct parcc_run run, last = parcc_table_share((struct parcc_run){0, table.units}, NULL, 3, 2);
    struct parcc_cursor cursor = parcc_table_cursor(&table, NULL, last);
    CHECK(table.units < 1L << 31 && parcc_cursor_next(&cursor, &run) && run.end == 1L << 62);
}

/* Marks a normal set's bytes, counted from `origin`. */
static void paint(const parcc_spans *set, uintptr_t origin, bool *bytes)
{
    memset(bytes, 0, SPACE);
    for (long i = 0; i < set->count; i++) {
        struct parcc_range range = set->items[i];
        CHECK(range.begin < range.end && (i == 0 || set->items[i - 1].end < range.begin));
        CHECK(origin <= range.begin && range.end <= origin + SPACE);
        memset(bytes + (range.begin - origin), true, range.end - range.begin);
    }
}

static void draw_set(parcc_spans *set, bool *bytes)
{
    memset(bytes, 0, SPACE);
    set->count = 0;
    for (long n = draw(12); n > 0; n--) {
        long begin = draw(60), length = draw(9);
        parcc_spans_add(set, begin, begin + length);
        memset(bytes + begin, true, length);
    }
    parcc_spans_normalize(set);
}

static void test_spans(void)
{
    static parcc_spans a, b;
    bool in_a[SPACE], in_b[SPACE], got[SPACE];
    long operation = draw(3);
    draw_set(&a, in_a);
    draw_set(&b, in_b);
    struct parcc_range hull = PARCC_NO_RANGE;
    for (long i = 0; i < b.count; i++)
        parcc_range_widen(&hull, b.items[i]);
    CHECK(b.count == 0 ||
          parcc_spans_hold(&a, hull) == !memchr(in_a + hull.begin, false, hull.end - hull.begin));
    (void (*[])(parcc_spans *, const parcc_spans *)){parcc_spans_unite, parcc_spans_intersect,
                                                     parcc_spans_subtract}[operation](&a, &b);
    paint(&a, 0, got);
    for (int i = 0; i < 100; i++) {
        bool expected[] = {in_a[i] || in_b[i], in_a[i] && in_b[i], in_a[i] && !in_b[i]};
        CHECK(got[i] == expected[operation]);
    }
}

static char memory[SPACE];

typedef struct Box {
    long base, size;
    int mode;
    struct parcc_dim dims[2];
} Box;

/* The context is an array of boxes, one for each piece, that ends with one of no size. */
static void boxes_footprint(const void *context, long first, long end,
                            struct parcc_footprint *footprint)
{
    (void)first, (void)end;
    for (const Box *box = context; box->size; box++) {
        parcc_piece(footprint, memory + box->base);
        parcc_box(footprint, box->mode, box->size, 2, box->dims);
    }
}

/* Counts how often a new box names each byte. */
static Box draw_box(int mode, long stride, int *named)
{
    Box box = {1000 + draw(2000), 1 + draw(8), mode, {{0}}};
    struct parcc_dim *dims = box.dims;
    for (int d = 0; d < 2; d++)
        dims[d] = (struct parcc_dim){draw(2 * stride) - stride, draw(3) - 2, draw(4) - 1};
    memset(named, 0, SPACE * sizeof *named);
    for (long i = dims[0].first; i <= dims[0].last; i++)
        for (long j = dims[1].first; j <= dims[1].last; j++)
            for (long k = 0; k < box.size; k++)
                named[box.base + i * dims[0].stride + j * dims[1].stride + k]++;
    return box;
}

static void test_access(void)
{
    static struct parcc_access access;
    static int named[SPACE];
    bool needed[SPACE], partial[SPACE], full[SPACE];
    Box boxes[2] = {draw_box(PARCC_WRITE | PARCC_FULL, draw(2) ? 10 : 240, named)};
    parcc_access_clear(&access);
    parcc_access_add(&access, boxes_footprint, boxes, PARCC_ONE_RUN(0, 1), PARCC_KERNEL_BOXES);
    parcc_access_finish(&access);
    parcc_access_unfold(&access);
    paint(&access.needed.ranges, (uintptr_t)memory, needed);
    paint(&access.partial.ranges, (uintptr_t)memory, partial);
    paint(&access.full.ranges, (uintptr_t)memory, full);
    for (int i = 0; i < SPACE; i++)
        CHECK(needed[i] == partial[i] && (named[i] ? full[i] != partial[i] : !full[i]));
}

static bool guard_passes(const Box *boxes, const struct parcc_extent *(*extents)(void))
{
    static parcc_spans touched;
    struct parcc_region region = {.footprint = boxes_footprint, .extents = extents};
    return parcc_guard(&region, boxes, NULL, &touched);
}

static bool test_guard(void)
{
    static int named[3][SPACE];
    Box boxes[4] = {draw_box(PARCC_WRITE, 100, named[0]), draw_box(PARCC_WRITE, 100, named[1]),
                    draw_box(PARCC_READ, 100, named[2])};
    if (!guard_passes(boxes, NULL))
        return false;
    for (int i = 0; i < SPACE; i++)
        CHECK(named[0][i] + named[1][i] <= !named[2][i]);
    return true;
}

static const struct parcc_extent *two_objects(void)
{
    static const struct parcc_extent extents[] = {{memory + 100, 100}, {memory + 300, 100}, {0}};
    return extents;
}

static void test_objects(void)
{
    Box boxes[3] = {{110, 8, PARCC_WRITE, {{8, -1000, 1000}}}, {300, 8, PARCC_READ, {{0}}}};
    struct parcc_dim up = {8, -1000, 1000}, down = {-8, -1000, 1000}, past = {8, -1000, 1000};
    CHECK(!guard_passes(boxes, two_objects));
    boxes[0].mode |= PARCC_LOOSE;
    CHECK(guard_passes(boxes, two_objects));
    parcc_clip(memory + 116, 0, &up);
    parcc_clip(memory + 116, 0, &down);
    parcc_clip(memory + 200, 0, &past);
    CHECK(up.first == -2 && up.last == 10 && down.first == -10 && down.last == 2);
    CHECK(past.first == -12);
    boxes[0] = (Box){110, 8, PARCC_READ, {{1L << 40, 0, 1L << 40}}};
    CHECK(!guard_passes(boxes, NULL));
}

/* The context is how far apart two planes of 4 by 5 bytes are. The second is written. */
static void planes_footprint(const void *context, long first, long end,
                             struct parcc_footprint *footprint)
{
    long apart = *(const long *)context;
    (void)first, (void)end;
    parcc_piece(footprint, memory);
    parcc_box(footprint, PARCC_READ, 1, 2, (struct parcc_dim[]){{5, 0, 3}, {1, 0, 4}});
    parcc_box(footprint, PARCC_WRITE, 1, 2, (struct parcc_dim[]){{5, 0, 3}, {1, apart, apart + 4}});
}

static void test_planes(void)
{
    static parcc_spans touched;
    struct parcc_region region = {.footprint = planes_footprint};
    for (long apart = 0; apart < 30; apart++)
        CHECK(parcc_guard(&region, &apart, NULL, &touched) == (apart == 0 || apart >= 20));
}

static int rows_visited;

/* The context is a table of four rows, of which the first two are written. */
static void rows_footprint(const void *context, long first, long end,
                           struct parcc_footprint *footprint)
{
    (void)first, (void)end;
    parcc_depends(footprint, (long)context);
    if (parcc_unchanged(footprint))
        return;
    for (int i = 0; i < 4; i++, rows_visited++) {
        char *row;
        parcc_peek(&row, (char *const *)context + i, sizeof row);
        parcc_piece(footprint, row);
        parcc_object(footprint, i < 2 ? PARCC_WRITE : PARCC_READ);
    }
}

/* 1 if the guard passed, 2 if it did so from the memo, and 0 if it failed. */
static int rows_verdict(char *const *rows)
{
    static struct parcc_memo memo;
    static parcc_spans touched;
    struct parcc_region region = {.footprint = rows_footprint};
    rows_visited = 0;
    return parcc_guard(&region, rows, &memo, &touched) ? 1 + !rows_visited : 0;
}

static void test_memo(void)
{
    char *rows[] = {malloc(64), malloc(1 << 20), malloc(64), malloc(64)};
    char *swapped[] = {rows[2], rows[3], rows[0], rows[1]};
    CHECK(rows_verdict(rows) == 1 && rows_verdict(swapped) == 1);
    CHECK(rows_verdict(rows) == 2 && rows_verdict(swapped) == 2);
    swapped[3] = swapped[0] + 8;
    for (int call = 0; call < 2; call++)
        CHECK(rows_verdict(swapped) == 0);
    CHECK(rows_verdict(rows) == 2);
    rows[1] = realloc(rows[1], 3 << 18); /* in place */
    CHECK(rows_verdict(rows) == 1);
    CHECK(rows_verdict(rows) == 2);
    for (int i = 0; i < 4; i++)
        free(rows[i]);
}

enum { ITERATIONS = 60 };

typedef struct Indices {
    int written[ITERATIONS], read[ITERATIONS];
} Indices;

static void inspect_indices(const void *context, long first, long end,
                            struct parcc_inspection *inspection)
{
    const Indices *indices = context;
    for (long i = first; i < end; i++) {
        parcc_inspect(inspection, i, PARCC_READ, memory + indices->read[i], 1);
        parcc_inspect(inspection, i, PARCC_WRITE, memory + indices->written[i], 1);
    }
}

/* Most iterations also read one address that none writes, which must not join them. */
static void test_groups(void)
{
    static struct parcc_groups groups;
    struct parcc_step step = {.inspector = inspect_indices};
    Indices indices;
    int rank_of[ITERATIONS], load[3] = {0};
    for (int i = 0; i < ITERATIONS; i++) {
        indices.written[i] = (int)draw(300);
        indices.read[i] = draw(3) ? 300 : (int)draw(300);
    }
    const struct parcc_grouping *grouping =
        parcc_groups_find(&groups, &step, &indices, sizeof indices,
                          (struct parcc_run){0, ITERATIONS}, &(parcc_spans){0}, 3);
    deal(&grouping->table, grouping->list.items, 3, NULL, rank_of);
    for (int i = 0; i < ITERATIONS; i++) {
        load[rank_of[i]]++;
        for (int j = 0; j < ITERATIONS; j++)
            CHECK(rank_of[i] == rank_of[j] || (indices.written[i] != indices.written[j] &&
                                               indices.written[i] != indices.read[j]));
    }
    CHECK(load[0] == ITERATIONS / 3 && load[1] == ITERATIONS / 3);
}

int main(void)
{
    int passed = 0;
    CHECK(parcc_threshold != 0); /* which also links in the start-up code */
    for (int trial = 0; trial < TRIALS; trial++) {
        test_tables();
        test_cyclic_table();
        test_spans();
        test_access();
        test_groups();
        passed += test_guard();
    }
    CHECK(passed > TRIALS / 3 && passed < TRIALS);
    test_huge_table();
    test_objects();
    test_planes();
    test_memo();
    return 0;
}
