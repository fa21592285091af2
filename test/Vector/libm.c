// A short loop is not unrolled around a libm call, which the compiler would then compute itself.
// RUN: %differential --ranks 2 --transports auto --flags=-I%S/Inputs %s
#include "check.h"

#include <math.h>

enum { N = 100, TERMS = 24 };
float series[N][TERMS];

int main(void)
{
    for (int i = 0; i < N; i++) // splits
        for (int k = 0; k < TERMS; k++)
            series[i][k] = (float)i * tgammaf(0.37f * (float)(k + 1));
    SHOW(series);
    return 0;
}
