// gcc 12 takes the reversed read for a null dereference, and would delete calls of the kernel.
// RUN: %differential %s --flags=-I%root/utils/loopgen --cflags='-O2 -DPARCC_VECTOR_LIMIT=1'
#include "support.h"

/* Case 3070: scratch. */
struct a2_3070 {
    long x, y, z[2];
};
static long f6_3070(long x)
{
    struct {
        long u, v;
    } p = {x, 3}, *q = &p;
    q->u /= 2;
    return p.u + p.v;
}
static void kernel_3070(int a1_1, long a1[][a1_1], int a2_1, struct a2_3070 *a2, long *a3)
{
    long i5 = 0;
    int i7 = 0;
    for (int i4 = 0; i4 != 12; i4++) {
        for (i5 = 0; i5 != 63; ++i5) {
        }
        for (i7 = 0; i7 < 63; ++i7) {
            a2[i4 * a2_1 + i7].z[1] = (int)(9 * a3[i7] + a3[63 - 1 - i7]) % 251;
        }
    }
    hash_bits(i5);
    hash_bits(i7);
}
static void case_3070(void)
{
    state = hash = 3070;
    long *a1 = malloc(756 * sizeof(long));
    fill_long(a1, 756);
    long *a2 = malloc(3024 * sizeof(long));
    fill_long(a2, 3024);
    long *a3 = malloc(63 * sizeof(long));
    fill_long(a3, 63);
    kernel_3070(opaque(63), (void *)a1, opaque(63), (void *)a2, a3);
    hash_long(a1, 756);
    hash_long(a2, 3024);
    hash_long(a3, 63);
    fill_long(a1, 596);
    fill_long(a2, 420);
    fill_long(a3, 27);
    kernel_3070(opaque(63), (void *)a1, opaque(63), (void *)a2, a3);
    hash_long(a1, 756);
    hash_long(a2, 3024);
    hash_long(a3, 63);
    free(a1);
    free(a2);
    free(a3);
    printf("3070 %016lx\n", hash);
    fflush(stdout);
}

int main(void)
{
    case_3070();
}
