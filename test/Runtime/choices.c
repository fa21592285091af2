// The profile tells what became of each call, and a step that runs in slices gives the same result.
//
// RUN: %parcc --link-runtime %s -o %t.c && %mpicc -O2 %t.c -L%build/lib -lparcc_runtime -lm -o %t
// RUN: %mpicc -O2 %s -lm -o %t.sequential && %t.sequential > %t.expected
// RUN: PARCC_PROFILE=%t.json %mpiexec -n 2 %t | diff %t.expected -
// DEFINE: %{check} = %python %S/Inputs/check_profile.py %t.json
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1 << 20 };

// RUN: %{check} %(line+4) 'calls == 5' 'choices["small"] == 3' 'choices["guard"] == 1' \
// RUN:   'measured_s > 0' 'predicted_s > 0' 'work > 1e6'
static void scale(long n, double *to, const double *from)
{
    for (long i = 0; i < n; i++)
        to[i] = from[i] * 0.75;
}

// The guard over a million short rows is given up, and not that over a few long ones.
// RUN: %{check} %(line+3) 'choices["guard"] == 1' 'calls == 2'
static void shift_rows(long n, long m, double **rows)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < m; j++)
            rows[i][j] += 1;
}

// Ranks would share every cache line.
// RUN: %{check} %(line+3) 'max_ranks == 1'
static void lagged(long n, double *a)
{
    for (long i = 4; i < n; i++)
        a[i] += a[i - 4] / 2;
}

static void ordered(long n, const double *a)
{
    unsigned long hash = 1;
    long k = 7, last = -1;
    double top = 0;
    errno = 0;
    for (long i = 0; i < n; i++, k += 3) {
        double value = log(i == 100 ? 0 : a[i]);
        hash = hash * 31 + (unsigned long)k + (value > 1);
        if (value > top)
            top = value;
        if (i < 50)
            last = k;
    }
    printf("%lu %ld %ld %a %d\n", hash, k, last, top, errno);
}

// The speculation fails in the last slice.
static double checked(long n, const double *a)
{
    double sum = 0;
    for (long i = 0; i < n; i++) {
        if (a[i] < 0)
            return -1;
        sum += log(a[i]);
    }
    return sum;
}

int main(int argc, char **argv)
{
    double *a = malloc(sizeof *a * 2 * N), **rows = malloc(N * sizeof *rows);
    for (long i = 0; i < 2 * N; i++)
        a[i] = 1 + rand() % 7;
    for (int i = 0; i < 3; i++)
        scale(argc + rand() % 20, a, a + N);
    scale(N / 4, a + 1, a);
    scale(N, a, a + N);
    for (long length = 1, count = N; length <= 1024; length *= 1024, count /= 4096) {
        for (long i = 0; i < count; i++)
            rows[i] = a + i * length;
        shift_rows(count, length, rows);
    }
    lagged(2 * N, a);
    ordered(2 * N, a);
    a[N] = -1;
    printf("%a\n", checked(2 * N, a));
    return argv == NULL;
}

// Ranks that have no core get no work.
// RUN: one=$(taskset -cp $$ | grep -o '[0-9]*$')
// RUN: for transport in auto mpi; do \
// RUN:   PARCC_TRANSPORT=$transport PARCC_PROFILE=%t.json taskset -c $one %mpiexec -n 3 %t > %t.got && \
// RUN:   diff %t.expected %t.got && %{check} all 'max_ranks == 1' || exit 1; \
// RUN: done
