#include "physics.h"
#include "size.h"
#include <stdio.h>
static double x[SIZE], f[SIZE];
int main(void)
{
    for (int i = 0; i < SIZE; i++)
        x[i] = i;
    puts("start");
    for (int i = 0; i < SIZE; i++)
        f[i] = force(x[i]);
    printf("%g\n", f[SIZE - 1]);
    return 0;
}
