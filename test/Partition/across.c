// Steps with a second parallel dimension give the same results for any parts of it.
// RUN: %translate %s | grep -A2 '^static struct parcc_step' | FileCheck %s
// RUN: %translate %s | FileCheck %s --check-prefix=FRESH
// RUN: %differential %s --ranks 4 %in_columns
#include "Inputs/data.h"

// The result is written before it is read, so its old contents need not travel.
// FRESH-LABEL: _1_footprint(const void
// FRESH: parcc_piece(footprint, (char *)c)
// FRESH-NOT: PARCC_READ
// FRESH: parcc_box(footprint, PARCC_WRITE | PARCC_FULL,
// FRESH-NEXT: parcc_piece(footprint, (char *)a)
// CHECK: _footprint, 0, 0, 0, 0, 0, {{[1-9]}}
static void product(int n, double a[n][n], double b[n][n], double c[n][n])
{
    for (int i = 0; i < n; i++) { // splits
        for (int j = 0; j < n; j++)
            c[i][j] = 0;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i][j] += a[i][k] * b[k][j];
    }
}

// CHECK: _footprint, 0, 0, 0, 0, 0, {{[1-9]}}
static void blur(int n, const double *from, double *to)
{
    for (int i = 1; i < n - 1; i++) { // splits
        const double *row = from + i * n;
        for (int j = 1; j < n - 1; j++)
            to[i * n + j] = row[j - n] + row[j + n] + row[j - 1] + row[j + 1];
    }
}

// The factor is overwritten by the row's own loop.
// CHECK: _footprint, 0, 0, 0, 0, 0, 0
static void scale(int n, double a[n][n])
{
    for (int i = 0; i < n; i++) { // splits
        double factor = a[i][i] + 1;
        for (int j = 0; j < n; j++)
            a[i][j] /= factor;
    }
}

// CHECK: _footprint, 0, 0, 0, 0, 0, 0
static void triangle(int n, double a[n][n])
{
    for (int i = 0; i < n; i++) // splits
        for (int j = 0; j < i; j++)
            a[i][j] += 1;
}

// Each part of a row would count it.
// CHECK: _footprint, 0, 0, 0, 0, 0, 0
static void counted(int n, double a[n][n], double *count)
{
    for (int i = 0; i < n; count[i] += 1, i++) // splits
        for (int j = 0; j < n; j++)
            a[i][j] += 1;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 67;
    double *a = random_doubles(n * n), *b = random_doubles(n * n), *c = random_doubles(n * n);
    product(n, (void *)a, (void *)b, (void *)c);
    blur(n, c, a);
    scale(n, (void *)a);
    triangle(n, (void *)a);
    counted(n, (void *)a, b);
    print_hash("b", b, n * sizeof *b);
    print_hash("a", a, n * n * sizeof *a);
}
