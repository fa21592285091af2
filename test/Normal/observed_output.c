// Output is not replayed after the fact if it reads errno, or if the loop could see its effect.
// DEFINE: %{check} = %differential %s --ranks 2 --transports auto
// RUN: %{check} --split
// RUN: %{check} --no-split --flags='-w -DERRNO'
// RUN: %{check} --no-split --flags=-DIN_MEMORY
#include <math.h>
#include <stdio.h>

enum { N = 900 };
static char text[N];
static double out[N];

int main(void)
{
    FILE *stream = stdout;
#ifdef IN_MEMORY
    setbuf(stream = fmemopen(text, sizeof text, "w"), NULL);
#endif
    for (int i = 0; i < N; i++) {
        if (i % 50 == 0)
#ifdef ERRNO
            fprintf(stream, "%-30Im");
#else
            fprintf(stream, "%%m");
#endif
        double x = log(500.0 - i) + text[i / 25];
        for (int k = 0; k < 99; k++)
            x = sqrt(x * x + k);
        out[i] = x;
    }
    printf("%a\n", out[400]);
}
