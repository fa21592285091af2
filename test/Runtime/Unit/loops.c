/* Each loop has a kernel, a footprint and a step. The step's name in the profile is the loop's. */
#include "loops.h"

#include "itermap/abi.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool loops_sequential;
_Atomic long loops_entered;
long loops_inspections;

typedef struct Context {
    long n, m;
    double a;
    const void *x, *z;
    void *y;
} Context;

typedef struct Loop {
    struct parcc_region region;
    struct parcc_step step;
} Loop;

enum { STORE = PARCC_WRITE | PARCC_FULL, UPDATE = PARCC_READ | STORE };

#define KERNEL(name)                                                                               \
    static void name##_kernel(const void *context, long offset, long first, long end,              \
                              __attribute__((unused)) struct parcc_log *out)
#define FOOTPRINT(name)                                                                            \
    static void name##_footprint(const void *context, long first, long end,                        \
                                 struct parcc_footprint *footprint)
#define LOOP(name, region_flags, ...)                                                              \
    static void name##_whole(const void *context, long first, long end,                            \
                             struct parcc_footprint *footprint)                                    \
    {                                                                                              \
        (void)first, (void)end;                                                                    \
        name##_footprint(context, 0, C->n, footprint);                                             \
    }                                                                                              \
    static Loop name = {{#name, 1, region_flags, name##_whole, NULL, NULL},                        \
                        {.file = #name,                                                            \
                         .line = 1,                                                                \
                         .kernel = name##_kernel,                                                  \
                         .footprint = name##_footprint,                                            \
                         __VA_ARGS__}}
#define C ((const Context *)context)
#define AT(pointer) ((void *)((const char *)(pointer) + offset))

static void box(struct parcc_footprint *footprint, int mode, long size, long first, long end)
{
    parcc_box(footprint, mode, size, 1, &(struct parcc_dim){size, first, end - 1});
}

static void array(struct parcc_footprint *footprint, const void *base, int mode, long size,
                  long first, long end)
{
    parcc_piece(footprint, base);
    box(footprint, mode, size, first, end);
}

static bool enter(Loop *loop, const Context *context, double work)
{
    if (loops_sequential || work < (double)parcc_threshold ||
        !parcc_enter(&loop->region, context, work, 0))
        return false;
    loops_entered++;
    return true;
}

static inline bool split(Loop *loop, Context *context, long period, double operations)
{
    double work = operations * (double)context->n;
    if (!enter(loop, context, work))
        return false;
    parcc_split(&loop->step, context, sizeof *context, 0, context->n, period, work);
    parcc_leave();
    return true;
}

static void original_done(Loop *loop)
{
    if (parcc_timing && !loops_sequential)
        parcc_original_done(&loop->region);
}

/* For loops whose original is their kernel over the whole range. */
static inline void run(Loop *loop, Context context, long period, double operations)
{
    if (!split(loop, &context, period, operations)) {
        loop->step.kernel(&context, 0, 0, context.n, NULL);
        original_done(loop);
    }
}

KERNEL(axpy)
{
    const double *x = AT(C->x);
    double *y = AT(C->y), a = C->a;
    for (long i = first; i < end; i++)
        y[i] += a * x[i];
}

FOOTPRINT(axpy)
{
    array(footprint, C->x, PARCC_READ, sizeof(double), first, end);
    array(footprint, C->y, UPDATE, sizeof(double), first, end);
}

LOOP(axpy, 0, .flags = 0);

void loops_axpy(long n, double a, const double *x, double *y)
{
    if (n * 4 < parcc_threshold || loops_sequential) {
        for (long i = 0; i < n; i++)
            y[i] += a * x[i];
        return;
    }
    run(&axpy, (Context){.n = n, .a = a, .x = x, .y = y}, 0, 4);
}

KERNEL(keep)
{
    const signed char *x = AT(C->x);
    signed char *y = AT(C->y);
    for (long i = first; i < end; i++)
        if (x[i] > 0)
            y[i] = x[i];
}

FOOTPRINT(keep)
{
    array(footprint, C->x, PARCC_READ, 1, first, end);
    array(footprint, C->y, PARCC_WRITE, 1, first - C->m, end + C->m);
}

LOOP(keep, 0, .flags = 0);

void loops_keep_positive(long n, const char *x, char *y, long slack)
{
    run(&keep, (Context){.n = n, .m = slack, .x = x, .y = y}, 0, 3);
}

KERNEL(scramble)
{
    const unsigned char *x = AT(C->x);
    unsigned char *y = AT(C->y);
    for (long i = first; i < end; i++)
        y[i] = (unsigned char)(x[i] * 5L + i);
}

FOOTPRINT(scramble)
{
    array(footprint, C->x, PARCC_READ, 1, first, end);
    array(footprint, C->y, STORE, 1, first, end);
}

LOOP(scramble, 0, .flags = 0);

void loops_shuffle(long n, int steps, char *x, char *y)
{
    bool entered = enter(&scramble, &(Context){.n = n, .x = x, .y = y}, (double)(n * steps));
    unsigned short seed[] = {1, 2, 3};
    for (int t = 0; t < steps; t++) {
        struct parcc_step *step = nrand48(seed) % 3 ? &scramble.step : &keep.step;
        bool back = nrand48(seed) % 2;
        Context context = {.n = nrand48(seed) % (n / 2), .m = 9};
        context.x = (back ? y : x) + nrand48(seed) % (n / 2);
        context.y = (back ? x : y) + nrand48(seed) % (n / 2);
        if (entered)
            parcc_split(step, &context, sizeof context, 0, context.n, 0, (double)context.n);
        else
            step->kernel(&context, 0, 0, context.n, NULL);
    }
    if (entered)
        parcc_leave();
}

KERNEL(logarithm)
{
    const double *x = AT(C->x);
    double *y = AT(C->y);
    for (long i = first; i < end; i++)
        y[i] = log(x[i]);
}

FOOTPRINT(logarithm)
{
    array(footprint, C->x, PARCC_READ, sizeof(double), first, end);
    array(footprint, C->y, STORE, sizeof(double), first, end);
}

LOOP(logarithm, PARCC_LIBM, .flags = 0);

void loops_log(long n, const double *x, double *y)
{
    run(&logarithm, (Context){.n = n, .x = x, .y = y}, 0, 20);
}

KERNEL(divide)
{
    const int *x = AT(C->x);
    int *y = AT(C->y);
    for (long i = first; i < end; i++)
        y[i] = 1000 / x[i];
}

FOOTPRINT(divide)
{
    array(footprint, C->x, PARCC_READ, sizeof(int), first, end);
    array(footprint, C->y, STORE, sizeof(int), first, end);
}

LOOP(divide, 0, .flags = 0);

void loops_divide(long n, const int *x, int *y)
{
    run(&divide, (Context){.n = n, .x = x, .y = y}, 0, 6);
}

static double *log_terms(struct parcc_log *out, long count)
{
    long size = count * (long)sizeof(double);
    if (out->limit - out->next < size)
        parcc_log_grow(out, size);
    out->next += size;
    return (double *)(out->next - size);
}

static void add_terms(void *context, const char *terms, const char *end)
{
    double sum = C->a;
    for (const double *term = (const double *)terms; term < (const double *)end; term++)
        sum += *term;
    ((Context *)context)->a = sum;
}

FOOTPRINT(sines)
{
    array(footprint, C->x, PARCC_READ, sizeof(double), first, end);
}

KERNEL(sines)
{
    const double *x = AT(C->x);
    double *terms = log_terms(out, end - first);
    for (long i = first; i < end; i++)
        terms[i - first] = sin(x[i]);
}

LOOP(sines, PARCC_LIBM, .flags = PARCC_ORDERED, .merge = add_terms);

double loops_ordered_sum(long n, const double *x)
{
    Context context = {.n = n, .x = x};
    double sum = 0;
    if (split(&sines, &context, 0, 20))
        return context.a;
    for (long i = 0; i < n; i++)
        sum += sin(x[i]);
    original_done(&sines);
    return sum;
}

#define norm_footprint sines_footprint

KERNEL(norm)
{
    const double *x = AT(C->x);
    double *terms = log_terms(out, end - first);
    for (long i = first; i < end; i++)
        terms[i - first] = x[i] * x[i];
}

static void norm_fused(void *context, long first, long end)
{
    const double *x = C->x;
    double sum = C->a;
    for (long i = first; i < end; i++)
        sum += x[i] * x[i];
    ((Context *)context)->a = sum;
}

LOOP(norm, 0, .flags = PARCC_ORDERED, .merge = add_terms, .fused = norm_fused);

double loops_norm(long n, const double *x)
{
    Context context = {.n = n, .x = x};
    double sum = 0;
    if (split(&norm, &context, 0, 3))
        return context.a;
    for (long i = 0; i < n; i++)
        sum += x[i] * x[i];
    original_done(&norm);
    return sum;
}

#define blocked_footprint sines_footprint

KERNEL(blocked)
{
    const double *x = AT(C->x);
    double sum = 0;
    for (long i = first; i < end; i++)
        sum += x[i];
    *log_terms(out, 1) = sum;
}

LOOP(blocked, PARCC_REQUIRED, .flags = PARCC_FIXED, .merge = add_terms);

double loops_blocked_sum(long n, const double *x)
{
    Context context = {.n = n, .x = x};
    return split(&blocked, &context, 0, 2) ? context.a : NAN;
}

KERNEL(recurrence)
{
    double *y = AT(C->y);
    for (long i = first; i < end; i++)
        y[i + C->m] = y[i] / 2 + (double)i;
}

FOOTPRINT(recurrence)
{
    array(footprint, C->y, PARCC_READ, sizeof(double), first, end);
    box(footprint, STORE, sizeof(double), first + C->m, end + C->m);
}

LOOP(recurrence, 0, .flags = 0);

void loops_recurrence(long n, long distance, double *y)
{
    run(&recurrence, (Context){.n = n - distance, .m = distance, .y = y}, distance, 4);
}

KERNEL(scatter)
{
    const int *to = AT(C->x), *from = AT(C->z);
    double *y = AT(C->y);
    for (long i = first; i < end; i++)
        y[to[i]] = y[to[i]] / 2 + y[from[i]];
}

FOOTPRINT(indices)
{
    array(footprint, C->x, PARCC_READ, sizeof(int), first, end);
    array(footprint, C->z, PARCC_READ, sizeof(int), first, end);
}

FOOTPRINT(scatter)
{
    indices_footprint(context, first, end, footprint);
    array(footprint, C->y, PARCC_READ | PARCC_WRITE, sizeof(double), 0, C->m);
}

static void scatter_inspector(const void *context, long first, long end,
                              struct parcc_inspection *inspection)
{
    const int *to = C->x, *from = C->z;
    const double *y = C->y;
    loops_inspections++;
    for (long i = first; i < end; i++) {
        parcc_inspect(inspection, i, PARCC_READ, &y[from[i]], sizeof *y);
        parcc_inspect(inspection, i, PARCC_READ | PARCC_WRITE, &y[to[i]], sizeof *y);
    }
}

LOOP(scatter, 0, .inspector = scatter_inspector, .inspected = indices_footprint);

void loops_scatter(long n, const int *to, const int *from, long m, double *y)
{
    run(&scatter, (Context){.n = n, .m = m, .x = to, .z = from, .y = y}, 0, 7);
}

KERNEL(triangle)
{
    double *y = AT(C->y);
    for (long i = first; i < end; i++) {
        double sum = 0;
        for (long j = 0; j < i; j++)
            sum += 1 / (double)(i + j);
        y[i] = sum;
    }
}

FOOTPRINT(triangle)
{
    array(footprint, C->y, STORE, sizeof(double), first, end);
}

LOOP(triangle, 0, .flags = PARCC_UNEVEN);

void loops_triangle(long n, double *y)
{
    run(&triangle, (Context){.n = n, .y = y}, 0, 2 * (double)n);
}

static void relax_row(long width, const double *restrict above, const double *restrict row,
                      const double *restrict below, double *restrict out)
{
    for (long j = 1; j < width - 1; j++)
        out[j] = (above[j] + below[j] + row[j - 1] + row[j + 1]) / 4;
}

/* Iteration i computes row i + 1, and `m` is the width. */
KERNEL(relax)
{
    const double *from = AT(C->x);
    double *to = AT(C->y);
    long m = C->m;
    for (long i = first; i < end; i++)
        relax_row(m, &from[i * m], &from[(i + 1) * m], &from[(i + 2) * m], &to[(i + 1) * m]);
}

FOOTPRINT(relax)
{
    long size = sizeof(double), row = C->m * size;
    array(footprint, C->x, PARCC_READ, row, first, end + 2);
    parcc_piece(footprint, C->y);
    parcc_box(footprint, STORE, size, 2,
              (struct parcc_dim[]){{row, first + 1, end}, {size, 1, C->m - 2}});
}

LOOP(relax, 0, .flags = 0);

FOOTPRINT(poke)
{
    (void)first, (void)end;
    array(footprint, C->y, UPDATE, sizeof(double), C->n * C->m + 1, C->n * C->m + 2);
    box(footprint, PARCC_READ, sizeof(double), C->n * C->m + 2, C->n * C->m + 3);
}

void loops_relax(long n, long steps, long poke, double *a, double *b)
{
    double work = 6 * (double)n * (double)n;
    Context context = {.n = n - 2, .m = n, .x = a, .y = b};
    bool entered = enter(&relax, &context, work * (double)steps);
    for (long t = 0; t < steps; t++) {
        double *to = t % 2 ? a : b;
        context.x = t % 2 ? b : a;
        context.y = to;
        if (entered)
            parcc_split(&relax.step, &context, sizeof context, 0, context.n, 0, work);
        else
            relax_kernel(&context, 0, 0, context.n, NULL);
        if (poke && t % poke == 0) {
            if (entered)
                parcc_claim(poke_footprint, &context);
            to[(n - 2) * n + 1] += to[(n - 2) * n + 2];
        }
    }
    if (entered)
        parcc_leave();
    else
        original_done(&relax);
}

KERNEL(rows)
{
    double *const *from = AT(C->x), *const *to = AT(C->z);
    for (long i = first; i < end; i++)
        relax_row(C->m, AT(from[i]), AT(from[i + 1]), AT(from[i + 2]), AT(to[i + 1]));
}

FOOTPRINT(rows)
{
    double *const *from = C->x, *const *to = C->z;
    array(footprint, from, PARCC_READ, sizeof *from, first, end + 2);
    array(footprint, to, PARCC_READ, sizeof *to, first + 1, end + 1);
    for (long i = first; i < end + 2; i++)
        array(footprint, from[i], PARCC_READ, sizeof(double), 0, C->m);
    for (long i = first; i < end; i++)
        array(footprint, to[i + 1], STORE, sizeof(double), 1, C->m - 1);
}

LOOP(rows, 0, .flags = 0);

void loops_relax_rows(long n, double *const *from, double *const *to)
{
    run(&rows, (Context){.n = n - 2, .m = n, .x = from, .z = to}, 0, 6 * (double)n);
}

KERNEL(pairs)
{
    const double *x = AT(C->x);
    double *y = AT(C->y);
    for (long i = first; i < end; i++) {
        double sum = 0;
        for (long j = 0; j < C->n; j++)
            sum += 1 / (1 + (x[i] - x[j]) * (x[i] - x[j]));
        y[i] = sum;
    }
}

FOOTPRINT(pairs)
{
    array(footprint, C->x, PARCC_READ, sizeof(double), 0, C->n);
    array(footprint, C->y, STORE, sizeof(double), first, end);
}

LOOP(pairs, 0, .flags = 0);

void loops_pairs(long n, const double *x, double *y)
{
    double work = 6 * (double)n * (double)n;
    long size = n * (long)sizeof *x;
    Context context = {.n = n, .x = x, .y = y};
    if (!enter(&pairs, &context, work)) {
        pairs_kernel(&context, 0, 0, n, NULL);
        original_done(&pairs);
        return;
    }
    context.x = memcpy(parcc_scratch(size), x, size);
    parcc_split(&pairs.step, &context, sizeof context, 0, n, 0, work);
    parcc_leave();
}
