// Scheduling this stencil must end.
// RUN: %differential %s --flags=-I%root/utils/loopgen
#include "support.h"

/* Case 872: stencil. */
struct a2_872 {
    int x, y, z[2];
};
static int a3_872[28][61];
static void kernel_872(int n1, int a2_1, struct a2_872 *a2)
{
    for (int i4 = 0; i4 < 21; ++i4) {
        for (int i5 = 1; i5 < 29 - 1; ++i5) {
            for (size_t i6 = 1; i6 < n1 - 1; i6++) {
                a3_872[i5][i6] =
                    (int)(8 * a2[i5 * a2_1 + i6].z[1] - 8 * a2[(i5 - 1) * a2_1 + i6 + 1].y +
                          5 * a2[(i5 - 1) * a2_1 + i6 + 1].x -
                          (a2[i5 * a2_1 + i6 + 1].y & 63) * a2[i5 * a2_1 + i6 + 1].y +
                          a2[(i5 - 1) * a2_1 + i6 - 1].y) %
                    251;
            }
        }
        for (int i7 = 1; i7 != 29 - 1; ++i7) {
            for (int i8 = 1; i8 != n1 - 1; i8++) {
                a2[i7 * a2_1 + i8].x = (int)((a3_872[i7][i8] & 63) * a3_872[i7][i8]) % 251;
            }
        }
        a2[3 * a2_1 + 0].z[1] = (int)(5 - i4 % 7 * 8) % 251;
    }
}
static void case_872(void)
{
    state = hash = 872;
    int *a2 = malloc(6944 * sizeof(int));
    fill_int(a2, 6944);
    int *a3 = (void *)a3_872;
    fill_int(a3, 1708);
    kernel_872(opaque(62), opaque(62), (void *)a2);
    hash_int(a2, 6944);
    hash_int(a3, 1708);
    fill_int(a2, 6083);
    fill_int(a3, 1101);
    kernel_872(opaque(62), opaque(62), (void *)a2);
    hash_int(a2, 6944);
    hash_int(a3, 1708);
    free(a2);
    printf("872 %016lx\n", hash);
    fflush(stdout);
}

int main(void)
{
    case_872();
}
