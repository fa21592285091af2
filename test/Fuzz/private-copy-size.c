// The private copy of a flattened array must be as large as all of its dimensions.
// RUN: %differential %s --flags=-I%root/utils/loopgen
#include "support.h"

/* Case 3019: stencil. */
static float a3_3019[14][19][8];
static float f9_3019(float x)
{
    if (x > 0.280f)
        return 0.280f;
    return x / 2;
}
static void kernel_3019(long n1, long n2, int a4_1, int a4_2, float *a4)
{
    for (int i5 = 0; i5 <= 21 - 1; ++i5) {
        for (int i6 = 1; i6 < 14 - 1; i6++) {
            for (int i7 = 1; i7 < n1 - 1; ++i7) {
                for (unsigned i8 = 1; i8 < n2 - 1; i8++) {
                    a4[(i6 * a4_1 + i7) * a4_2 + i8] =
                        (0.489f * a3_3019[i6][i7][i8] +
                         a3_3019[i6 - 1][i7 + 1][i8] /
                             (2 + a3_3019[i6 - 1][i7 + 1][i8] * a3_3019[i6 - 1][i7 + 1][i8]) +
                         0.239f * a3_3019[i6][i7][i8 - 1] + 0.553f * a3_3019[i6 - 1][i7][i8 + 1] +
                         f9_3019(a3_3019[i6 + 1][i7 + 1][i8 - 1]) + i5 % 7 * 0.105f) /
                        4;
                }
            }
        }
    }
}
static void case_3019(void)
{
    state = hash = 3019;
    float *a3 = (void *)a3_3019;
    fill_float(a3, 2128);
    float *a4 = malloc(1638 * sizeof(float));
    fill_float(a4, 1638);
    kernel_3019(opaque(19), opaque(8), opaque(18), opaque(7), a4);
    hash_float(a3, 2128);
    hash_float(a4, 1638);
    free(a4);
    printf("3019 %016lx\n", hash);
    fflush(stdout);
}

int main(void)
{
    case_3019();
}
