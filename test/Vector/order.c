// What depends on the order of iterations stays in that order.
// DEFINE: %{agrees} = %differential --ranks 2 --transports auto --flags=-I%S/Inputs %s
// RUN: %{agrees} --keep %t && FileCheck %s < %t/out.c
// RUN: %{agrees} --cflags=-DPARCC_VECTOR_LIMIT=1
#include "check.h"

#include <errno.h>
#include <math.h>

enum { N = 777, ROWS = 6 };
double x[ROWS][N], y[N];
int k[ROWS][N];
struct {
    double sum, most, last;
    long total;
    int where, mix;
} out[ROWS];

static void scalars(int n)
{
    for (int r = 0; r < ROWS; r++) {
        double sum = 0, most = -1, last = 0;
        long total = 0;
        int where = -1, mix = 0;
        // CHECK-DAG: line [[@LINE+1]], 8 lanes
        for (int i = 0; i < n; i++)
            if (k[r][i] & 1)
                sum += sqrt(fabs(x[r][i])) / (1 + k[r][i]);
        // CHECK-DAG: line [[@LINE+1]], 8 lanes
        for (int i = 0; i < n; i++) {
            double height = -fabs(x[r][i] / 3) * (r - 3);
            if (height > most) {
                most = height;
                where = i;
            }
        }
        // CHECK-DAG: line [[@LINE+1]], {{[0-9]+}} lanes
        for (int i = 0; i < n; i++) {
            last = 1 / (2 + x[r][i]);
            total -= (long)(last * 1e9);
            mix ^= k[r][i] * 31;
        }
        out[r].sum = sum;
        out[r].most = most;
        out[r].last = last;
        out[r].total = total;
        out[r].where = where;
        out[r].mix = mix;
    }
    SHOW(out);
}

static void odd_values(int n, double shift)
{
    errno = 0;
    // CHECK-DAG: line [[@LINE+1]], 8 lanes
    for (int i = 0; i < n; i++)
        y[i] = fmax(sqrt(x[0][i] + shift), 0.25) + fmin(floor(x[1][i] * 9), copysign(2, x[2][i]));
    printf("%d\n", errno == EDOM);
    SHOW(y);
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int r = 0; r < ROWS; r++)
        for (int i = 0; i < N; i++) {
            x[r][i] = next() % 41 / 20.0 - 1;
            k[r][i] = (int)(next() % 100);
        }
    scalars(N + 1 - argc);
    odd_values(N, 1);
    odd_values(N, 0.99);
    return 0;
}
