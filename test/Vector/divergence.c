// Lanes that part: branches, loops of different lengths, jumps, and accesses that a mask guards.
// DEFINE: %{agrees} = %differential --ranks 2 --transports auto --flags=-I%S/Inputs %s
// RUN: %{agrees} --keep %t && FileCheck %s < %t/out.c
// RUN: %{agrees} --cflags=-DPARCC_VECTOR_LIMIT=1
#include "check.h"

#include <math.h>

enum { N = 1003 };
double x[N], y[N];
float f[N];
int steps[N], table[40], count[N];
unsigned char shade[N];

static int escape(double c, int limit)
{
    double z = 0;
    for (int i = 0; i < limit; i++) {
        z = z * z + c;
        if (z > 2)
            return i;
    }
    return -1;
}

static void divergent_loops(int n)
{
    // CHECK-DAG: line [[@LINE+1]], 32 lanes
    for (int i = 0; i < n; i++)
        steps[i] = escape(x[i] / 2, 300);
    SHOW(steps);

    // CHECK-DAG: line [[@LINE+1]], {{[0-9]+}} lanes
    for (int i = 0; i < n; i++) {
        float guess = f[i], last;
        int rounds = 0;
        do {
            last = guess;
            guess = 0.5f * (guess + f[i] / guess);
        } while (++rounds < 50 && fabsf(guess - last) > 1e-4f);
        shade[i] = (unsigned char)(rounds * 37 + (int)guess);
    }
    SHOW(shade);

    // CHECK-DAG: line [[@LINE+1]], {{[0-9]+}} lanes
    for (int i = 0; i < n; i++) {
        int j, total = 0;
        for (j = 0; j < 40; j++) {
            if (table[j] % 3 == i % 3)
                continue;
            total += table[j] * i;
            if (total > 90000)
                break;
        }
        count[i] = total + j;
    }
    SHOW(count);
}

static void guarded_accesses(int n, const int *absent, int zero)
{
    // CHECK-DAG: line [[@LINE+1]], 8 lanes
    for (int i = 0; i < n; i++)
        if (x[i] > 0.7)
            y[i] = sqrt(x[i]) / 3;
        else if (x[i] < -5)
            y[i] = *absent / zero;
        else if (x[i] < 0.2)
            y[i] = -x[i] / 7;
    SHOW(y);

    // CHECK-DAG: line [[@LINE+1]], 16 lanes
    for (int i = 0; i < n; i++)
        count[i] = steps[i] > 1 && 1000 / (steps[i] - 1) > 100 ? count[i] % steps[i] : -i;
    SHOW(count);
}

int main(int argc, char **argv)
{
    (void)argv;
    FILL(x, next() % 1000 / 999.0);
    FILL(f, 1.0f + (float)(next() % 100000));
    FILL(table, (int)(next() % 50));
    divergent_loops(N + 1 - argc);
    guarded_accesses(N + 1 - argc, argc > 5 ? table : NULL, argc - 1);
    return 0;
}
