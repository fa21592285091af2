// Idle lanes touch no memory: both arrays end at an unmapped page.
// DEFINE: %{agrees} = %differential --ranks 2 --transports auto --flags=-I%S/Inputs %s
// RUN: %{agrees} --keep %t && FileCheck %s < %t/out.c
// RUN: %{agrees} --cflags=-DPARCC_VECTOR_LIMIT=1
#include "check.h"

#include <sys/mman.h>
#include <unistd.h>

static void *before_guard_page(unsigned long bytes)
{
    unsigned long page = (unsigned long)sysconf(_SC_PAGESIZE);
    char *start = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(start + page, page, PROT_NONE);
    return start + page - bytes;
}

static void scale(double *out, const float *in, const unsigned char *gain, int n)
{
    // CHECK-DAG: line [[@LINE+1]], up to
    for (int i = 0; i < n; i++)
        out[i] = in[i] / 3.0 + 1.0 / (1 + gain[i]);
    // CHECK-DAG: line [[@LINE+1]], {{[0-9]+}} lanes
    for (int i = 0; i < n / 3; i++)
        out[i] = out[i] / in[3 * i + 2];
}

int main(void)
{
    for (int n = 1; n < 100; n += 7) {
        double *out = before_guard_page(n * sizeof *out);
        float *in = before_guard_page(n * sizeof *in);
        unsigned char *gain = before_guard_page(n);
        for (int i = 0; i < n; i++) {
            out[i] = next() % 99;
            in[i] = (float)(1 + next() % 99);
            gain[i] = (unsigned char)next();
        }
        scale(out, in, gain, n);
        show("out", out, n * sizeof *out);
    }
    return 0;
}
