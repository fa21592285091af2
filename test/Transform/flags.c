// Work that the original would skip raises no exception flag, and padding keeps its bytes.
// RUN: %differential %s
#include "../Inputs/sample.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static double x[1000];
int whole[1000];
static long double wide[1000];

static __attribute__((noinline)) void show_flags(void)
{
    printf("%x\n", (unsigned)fetestexcept(FE_ALL_EXCEPT));
    feclearexcept(FE_ALL_EXCEPT);
}

static __attribute__((noinline)) void unreached_bound(double bound)
{
    for (int i = 0; i < 1000; i++)
        if (whole[i] > 99)
            for (int j = 0; j < bound; j++)
                x[i] += j;
}

int main(void)
{
    double best = 0, inverse = 0;
    for (int i = 0; i < 1000; i++)
        x[i] = i ? i % 7 : 0x1p900;
    for (int i = 0; i < 1000; i++)
        if (x[i] > best) {
            best = x[i];
            inverse = 1 / x[i];
        }
    printf("%a\n", inverse);
    show_flags();
    unreached_bound(NAN);
    show_flags();

    memset(wide, 0x55, sizeof wide);
    for (int i = 0; i < 1000; i++) // splits
        wide[i] = x[i] / 3.0L;
    show(wide, sizeof wide);
}
