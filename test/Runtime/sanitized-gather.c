// Followed reads travel as cache lines, which AddressSanitizer must not see run past a block.
// RUN: env ASAN_OPTIONS=detect_leaks=0 %differential %s --ranks 3 --transports mpi \
// RUN:   --cflags=-fsanitize=address
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 161, COLUMNS = 259 };

static double **matrix(void)
{
    double **rows = malloc(ROWS * sizeof *rows), *data = calloc(ROWS * COLUMNS, sizeof *data);
    for (int i = 0; i < ROWS; i++)
        rows[i] = data + i * COLUMNS;
    return rows;
}

static void relax(int n, double **a, double **b)
{
    for (int t = 0; t < 13; t++) {
        for (int i = 0; i < n; i++) // splits
            for (int j = 0; j < COLUMNS; j++)
                b[i][j] = a[(i + n - 1) % n][j] / 2 + a[(i + n + 1) % n][j] / 3 + a[i][(j + 1) % COLUMNS] / 9 + j;
        double **old = a;
        a = b;
        b = old;
        printf("%g\n", a[n - 1][t]);
    }
}

int main(int argc, char **argv)
{
    relax(ROWS + 1 - argc, matrix(), matrix());
}
