// An allocation that fails does what it does in the sequential program.
// RUN: %differential %s --ranks 2 --args 64 --keep %t --split
// RUN: not %t/sequential 4000000000000000 > %t/expected
// RUN: for transport in auto mpi; do \
// RUN:   { PARCC_FORCE=1 PARCC_TRANSPORT=$transport %mpiexec -n 2 %t/out 4000000000000000; \
// RUN:     test $? = 3; } > %t/got && diff %t/expected %t/got || exit 1; done
//
// A size that varies cannot be tried beforehand, so its failure ends the job with a message.
// RUN: for transport in auto mpi; do \
// RUN:   PARCC_FORCE=1 PARCC_TRANSPORT=$transport not %mpiexec -n 2 %t/out 64 4000000000000000 \
// RUN:     2>&1 | grep 'parcc: out of memory in a split loop' || exit 1; done
// RUN: %parcc %s --report | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 90 };
static long out[N];

static long work(size_t size, long i)
{
    long *scratch = calloc(size, sizeof *scratch);
    if (!scratch)
        return -1;
    scratch[i % 8] = i;
    i = scratch[i * i % 8];
    free(scratch);
    return i;
}

static void *allocate(size_t size)
{
    void *memory = malloc(size);
    if (!memory) {
        puts("no memory");
        exit(3);
    }
    return memory;
}

static long checked_work(size_t size, long i)
{
    char *scratch = allocate(size);
    scratch[i % 8] = i;
    i = scratch[i % 8];
    free(scratch);
    return i;
}

int main(int argc, char **argv)
{
    size_t size = strtoul(argv[1], NULL, 10), largest = argc > 2 ? strtoul(argv[2], NULL, 10) : 8;
    // CHECK: [[@LINE+1]]:5: remark: split
    for (int i = 0; i < N; i++)
        out[i] = work(size, i);
    // CHECK: [[@LINE+1]]:5: remark: sequential: {{.*}} [recovery]
    for (int i = 0; i < N; i++)
        out[i] += work(i == 50 ? size : 8, i);
    // CHECK: [[@LINE+1]]:5: remark: split
    for (int i = 0; i < N; i++)
        out[i] += checked_work(i == 80 ? largest : i + 8, i);
    printf("%ld %ld\n", out[49], out[50]);
    // CHECK: [[@LINE+1]]:5: remark: split
    for (int i = 0; i < N; i++)
        out[i] += checked_work(size, i);
    printf("%ld\n", out[N - 1]);
}
