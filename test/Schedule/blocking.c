// Contractions get a blocked kernel whatever their spelling, at sizes around its block edges.
// RUN: %parcc %s -I %S/Inputs -o %t.c --report 2>&1 | FileCheck %s
// RUN: %differential %s --flags='-I %S/Inputs' --ranks 3
#include "data.h"

static void scalar_sum(int m, int n, int p, const float *a, const float *b, float *c)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}register blocking
    for (int i = 0; i < m; i++) // splits
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < p; k++)
                sum += a[i * p + k] * b[k * n + j];
            c[i * n + j] = sum / 3;
        }
}

static void distances(int m, int n, int p, float x[m][p], float y[n][p], float d[m][n])
{
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}register blocking
    for (int i = 0; i < m; i++) // splits
        for (int j = 0; j < n && j <= i; j++)
            for (int k = 0; k < p; k++) {
                float gap = x[i][k] - y[j][k];
                d[i][j] += gap * gap;
            }
}

static void min_plus(int m, int n, int p, short a[m][p], short b[p][n], int c[m][n])
{
    // CHECK: :[[@LINE+1]]:5: remark: split: {{.*}}register blocking
    for (int k = 0; k < p; k++) // splits
        for (int j = 0; j < n; j++)
            for (int i = 0; i < m; i++)
                if (a[i][k] + b[k][j] < c[i][j])
                    c[i][j] = a[i][k] + b[k][j];
}

// Padding would divide by zero.
static void quotients(int m, int n, int p, short a[m][p], short b[p][n], int c[m][n])
{
    // CHECK: :[[@LINE+2]]:5: remark: split:
    // CHECK-NOT: register blocking
    for (int i = 0; i < m; i++) // splits
        for (int j = 0; j < n; j++)
            for (int k = 0; k < p; k++)
                c[i][j] += a[i][k] / b[k][j];
}

int main(void)
{
    static const int sizes[][3] = {{1, 1, 1},    {3, 40, 9},     {13, 300, 9},
                                   {7, 33, 257}, {101, 530, 12}, {197, 95, 0}};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        int m = sizes[s][0], n = sizes[s][1], p = sizes[s][2];
        void *a = malloc(4 * m * p + 1), *b = malloc(4 * p * n + 1), *c = malloc(4 * m * n);
        FILL(float, a, m *p, real());
        FILL(float, b, p *n, real());
        scalar_sum(m, n, p, a, b, c);
        distances(m, n, p, a, b, c);
        show("floats", c, 4 * m * n);
        FILL(short, a, m *p, rand() % 999);
        FILL(short, b, p *n, 1 + rand() % 999);
        FILL(int, c, m *n, rand() % 999);
        min_plus(m, n, p, a, b, c);
        quotients(m, n, p, a, b, c);
        show("integers", c, 4 * m * n);
    }
}
