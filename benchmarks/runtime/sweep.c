// Times calls of one small function: `sweep KERNEL SECONDS SIZE...` prints, for each size, the
// nanoseconds that a call takes. The time includes whatever the cost model spends on learning.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef void Kernel(long n, double *x, double *y);

static void axpy(long n, double *x, double *y)
{
    for (long i = 0; i < n; i++)
        y[i] += 1e-9 * x[i];
}

static void dot(long n, double *x, double *y)
{
    double sum = 0;
    for (long i = 0; i < n; i++)
        sum += x[i] * y[i];
    y[0] = 1 / (1 + sum);
}

static void sines(long n, double *x, double *y)
{
    for (long i = 0; i < n; i++)
        y[i] = sin(x[i]);
}

static void maximum(long n, double *x, double *y)
{
    long at = 0;
    double best = x[0];
    for (long i = 0; i < n; i++)
        if (x[i] > best) {
            best = x[i];
            at = i;
        }
    y[0] = (double)at;
}

static void stencil(long n, double *x, double *y)
{
    long m = (long)sqrt((double)n);
    for (long i = 1; i < m - 1; i++)
        for (long j = 1; j < m - 1; j++)
            y[i * m + j] =
                (x[(i - 1) * m + j] + x[(i + 1) * m + j] + x[i * m + j - 1] + x[i * m + j + 1]) / 4;
}

// The inner loop's length depends on the data, so its work cannot be known beforehand.
static void roots(long n, double *x, double *y)
{
    for (long i = 0; i < n; i++) {
        double root = x[i] + 1;
        while (root * root - x[i] > 1e-6)
            root = (root + x[i] / root) / 2;
        y[i] = root;
    }
}

// Another rank works on what a sequential loop has just written, and will read next.
static void handover(long n, double *x, double *y)
{
    unsigned long state = 1;
    for (long i = 0; i < n; i++)
        y[i] = y[i] * 0.5 + x[i];
    for (long i = 0; i < n; i += 8)
        y[i] = (double)((state ^= state << 7 ^ (unsigned long)y[i]) & 7);
}

// Each step reads both ends of what the last one wrote, so no schedule can join them.
static void thousand_steps(long n, double *x, double *y)
{
    for (long step = 0; step < 500; step++) {
        for (long i = 0; i < n; i++)
            y[i] = sin(x[0] + x[n - 1]);
        for (long i = 0; i < n; i++)
            x[i] = cos(y[0] + y[n - 1]);
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double nanoseconds_per_call(Kernel *volatile kernel, long n, double *x, double *y,
                                   double seconds)
{
    long calls = 0, batch = 1;
    double began = now(), elapsed;
    do {
        for (long k = 0; k < batch; k++)
            kernel(n, x, y);
        calls += batch;
        batch = 1 + calls / 16;
    } while ((elapsed = now() - began) < seconds);
    return elapsed / (double)calls * 1e9;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        Kernel *kernel;
    } kernels[] = {{"axpy", axpy},         {"dot", dot},
                   {"sines", sines},       {"maximum", maximum},
                   {"stencil", stencil},   {"roots", roots},
                   {"handover", handover}, {"thousand-steps", thousand_steps}};
    Kernel *kernel = NULL;
    for (size_t i = 0; argc > 3 && i < sizeof kernels / sizeof *kernels; i++)
        if (strcmp(argv[1], kernels[i].name) == 0)
            kernel = kernels[i].kernel;
    if (!kernel) {
        fputs("usage: sweep KERNEL SECONDS SIZE..., the largest size last\n", stderr);
        return 2;
    }
    long most = strtol(argv[argc - 1], NULL, 10);
    double *x = malloc(2 * most * sizeof *x), *y = x + most;
    unsigned seed = 1;
    for (long i = 0; i < most; i++)
        x[i] = y[i] = 0.5 + (seed = seed * 1664525 + 1013904223) / 4e9;
    for (int i = 3; i < argc; i++)
        printf("%.2f\n", nanoseconds_per_call(kernel, strtol(argv[i], NULL, 10), x, y,
                                              strtod(argv[2], NULL)));
    free(x);
    return 0;
}
