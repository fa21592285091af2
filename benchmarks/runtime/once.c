// Times loops that are called only once, so that the cost model cannot learn: `once N` prints each
// one's name and nanoseconds. Most are loops that splitting would make slower.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROW = 4 };

typedef void Kernel(long n, double *x, double *y);

static double **rows; // of y

static void sines(long n, double *x, double *y)
{
    for (long i = 0; i < n; i++)
        y[i] = sin(x[i]);
}

// It hovers about zero, where no digest holds.
static void cheap_sum(long n, double *x, double *y)
{
    double sum = 0;
    for (long i = 0; i < n; i++)
        sum += i & 1 ? x[i] : -x[i];
    y[0] = sum;
}

static void three_sums(long n, double *x, double *y)
{
    double s = 0, t = 0, u = 0;
    for (long i = 0; i < n; i++) {
        double v = x[i];
        s += v * v * v + 2 * v * v + 3 * v + 1;
        t += v * v / 3 + v * 5 + v * v * v;
        u += (v + 1) * (v + 2) * (v + 3) * (v + 4) * (v + 5) * (v + 6) * (v + 7);
    }
    y[0] = s + t + u;
}

static void short_period(long n, double *x, double *y)
{
    for (long i = ROW; i < n; i++)
        y[i] = y[i - ROW] / 2 + x[i];
}

static void short_steps(long n, double *x, double *y)
{
    long width = rows[1] - rows[0], length = n / 400;
    for (long step = 0; step < 100; step++) {
        for (long i = 0; i < length; i++)
            x[i] = x[i] / 2 + y[0];
        for (long k = 0; k < length; k++) {
            for (long i = 1; i < width; i++)
                y[i] = y[0] * 0.3 + x[i];
            y[0] = y[1] * 0.5 + y[width - 1] * 0.1;
        }
    }
}

static void short_rows(long n, double *x, double *y)
{
    for (long i = 0; i < n / ROW; i++)
        for (long j = 0; j < ROW; j++)
            rows[i][j] += x[i * ROW + j];
}

static void error_exit(long n, double *x, double *y)
{
    for (long i = 0; i < n; i++) {
        if (x[i] < 0)
            abort();
        y[i] = x[i] * 2;
    }
}

static long nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        Kernel *volatile kernel;
    } kernels[] = {{"sines", sines},
                   {"cheap_sum", cheap_sum},
                   {"three_sums", three_sums},
                   {"short_period", short_period},
                   {"short_steps", short_steps},
                   {"short_rows", short_rows},
                   {"error_exit", error_exit}};
    long n = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (n < 2L * ROW) {
        fputs("usage: once N, at least 8\n", stderr);
        return 2;
    }
    double *x = malloc(2 * n * sizeof *x), *y = x + n;
    rows = malloc(n / ROW * sizeof *rows);
    for (long i = 0; i < n; i++) {
        x[i] = y[i] = 0.5 + rand() / 4e9;
        if (i < n / ROW)
            rows[i] = y + i * ROW;
    }
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        long began = nanoseconds();
        kernels[i].kernel(n, x, y);
        printf("%s %ld\n", kernels[i].name, nanoseconds() - began);
    }
    free(rows);
    free(x);
    return 0;
}
