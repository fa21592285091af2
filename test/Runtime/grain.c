// Short rows and tiny products run as written, however many there are.
// DEFINE: %{check} = %python %S/Inputs/check_profile.py %t.json
// RUN: %parcc --link-runtime %s -o %t.c && %mpicc -O1 %t.c %build/lib/libparcc_runtime.a -lm -o %t
// RUN: PARCC_PROFILE=%t.json %mpiexec -n 2 %t 3 3
// RUN: %{check} all 'choices["small"] == calls == 1'
// RUN: PARCC_PROFILE=%t.json %mpiexec -n 2 %t 1000 8
// RUN: %{check} all 'choices["small"] < calls'
#include <stdlib.h>

int main(int argc, char **argv)
{
    int m = atoi(argv[1]), n = atoi(argv[2]), (*d)[m] = calloc(5000, sizeof *d);
    float(*a)[n][n] = calloc(5000, sizeof *a), (*b)[n][n] = calloc(5000, sizeof *b);
    for (int i = 1; i < 5000; i++)
        for (int j = 1; j < m; j++)
            d[i][j] += d[i - 1][j] < d[i][j - 1] ? d[i - 1][j] : d[i][j - 1];
    for (int q = 0; q < 5000; q++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                for (int k = 0; k < n; k++)
                    b[q][i][j] += a[q][i][k] * a[q][k][j];
    return d[4999][m - 1] + b[4999][0][0];
}
