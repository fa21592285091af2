#include <stdio.h>
#ifndef N
#define N 1000
#endif
static double a[N];
int main(void)
{
    int i;
    for (i = 0; i < N; i++)
        a[i] = i * 0.5;
    for (i = 0; i < 2; i++)
        printf("%g\n", a[N - 1 - i]);
    return 0;
}
