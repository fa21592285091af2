// The differential check holds a program to what it says will split, and to its exit status.
// DEFINE: %{fails} = not %differential --ranks 2 --transports auto 2>&1
// RUN: %differential %s --split
// RUN: %{fails} %s --no-split | FileCheck %s --check-prefix=SPLIT
// RUN: sed 's|// splits$|// stays|' %s > %t.c
// RUN: %{fails} %t.c | FileCheck %s --check-prefix=SPLIT
// RUN: sed 's|// stays$|// splits|' %s > %t.c
// RUN: %{fails} %t.c | FileCheck %s --check-prefix=STAYED
// RUN: %{fails} %s --flags='-DSTATUS=!!getenv(\"PARCC_FORCE\")' | FileCheck %s --check-prefix=STATUS
// STATUS: status 1, expected 0
#include <stdio.h>
#include <stdlib.h>
#ifndef STATUS
#define STATUS 0
#endif

int a[100];

int main(void)
{
    // SPLIT: : split at lines {{\[}}[[@LINE+1]]]
    for (int i = 0; i < 100; i++) // splits
        a[i] = i;
    // STAYED: no split at lines {{\[}}[[@LINE+1]]]
    for (int i = 0; i < 100; i++) // stays
        printf("%d\n", a[i]);
    return STATUS;
}
