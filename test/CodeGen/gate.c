// A site tests for small calls itself, unless that takes a load which the loop might not make.
//
// RUN: %parcc --link-runtime %s -o - | FileCheck %s
// RUN: %differential %s --ranks 2 --cflags=-O2
#include <stdio.h>

struct matrix {
    int shape[2];
    double *at;
};

static int height(const struct matrix *m)
{
    return m->shape[0];
}

// CHECK:       __unused__)) int parcc_l[[#@LINE+6]](
// CHECK:       __builtin_memcpy
// CHECK:       parcc_is_small
// CHECK:       _run(context)
void same_record(struct matrix *m)
{
    for (int i = 0; i < height(m); i++) // splits
        for (int j = 0; j < m->shape[1]; j++)
            m->at[i * m->shape[1] + j] += i - j;
}

// CHECK:       __unused__)) int parcc_l[[#@LINE+5]](
// CHECK-NOT:   parcc_is_small
// CHECK:       _run(context)
void other_record(struct matrix *m, const struct matrix *like)
{
    for (int i = 0; i < m->shape[0]; i++) // splits
        for (int j = 0; j < like->shape[1]; j++)
            m->at[i * like->shape[1] + j] *= 2;
}

void second_test(int n, const struct matrix *m, double *at)
{
    for (int i = 0; i < n && i < m->shape[0]; i++)
        at[i] += 1;
}

// After inlining, one site folds away, and its twin does not.
static inline __attribute__((always_inline)) void trifle(int n, double *at)
{
    for (int i = 0; i < n; i++) // stays
        at[i] += 3;
}

static inline __attribute__((always_inline)) void no_trifle(int n, double *at)
{
    for (int i = 0; i < n; i++) // splits
        at[i] += 3;
}

int main(int argc, char **argv)
{
    static double data[40 * 50];
    struct matrix full = {{40, 50}, data}, empty = {{argc - 1, 0}, NULL};
    struct matrix *volatile none = NULL;
    same_record(&full);
    same_record(&empty);
    other_record(&full, &full);
    other_record(&empty, none);
    second_test(argc - 1, none, data);
    trifle(8, data + 70);
    no_trifle(9, data + 70);
    printf("%g %g\n", data[77], data[1999]);
    return argv == NULL;
}
