// A site hands a register variable back through a copy, whose name is none of its own.
// RUN: %differential %s --ranks 2 --transports auto
#include <stdio.h>

int main(void)
{
    register long ran = 3;
    for (long i = 0; i < 9000; i++) // splits
        ran += i * i % 7;
    printf("%ld\n", ran);
    return 0;
}
