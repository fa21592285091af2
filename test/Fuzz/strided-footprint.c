// A step of 3 leaves divisions in the footprint that isl cannot name.
// RUN: %differential %s --flags=-I%root/utils/loopgen
#include "support.h"

/* Case 4291: cycles. */
static void kernel_4291(int n1, int n4, double *a2, double a3[])
{
    for (uint8_t i5 = 1; i5 < n1; i5 += 3) {
        a3[i5] = 0.472 * a3[n4] + 0.212 * a3[i5];
        if (a3[i5] < 0.150) {
        }
    }
}
static void case_4291(void)
{
    state = hash = 4291;
    double *a2 = malloc(7 * sizeof(double));
    fill_double(a2, 7);
    double *a3 = malloc(2 * sizeof(double));
    fill_double(a3, 2);
    kernel_4291(opaque(0), opaque(0), a2, (void *)a3);
    hash_double(a2, 7);
    hash_double(a3, 2);
    free(a2);
    free(a3);
    printf("4291 %016lx\n", hash);
    fflush(stdout);
}

int main(void)
{
    case_4291();
}
