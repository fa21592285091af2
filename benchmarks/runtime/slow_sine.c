// Preloaded, this computes each sine SINE_REPEATS times, which makes a rank's core seem slower.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>

double sin(double x);

static double (*volatile real_sine)(double);
static long repeats;

__attribute__((constructor)) static void start(void)
{
    const char *setting = getenv("SINE_REPEATS");
    real_sine = __extension__(double (*)(double)) dlsym(RTLD_NEXT, "sin");
    repeats = setting ? strtol(setting, NULL, 10) : 1;
}

double sin(double x)
{
    for (long i = 1; i < repeats; i++)
        real_sine(x);
    return real_sine(x);
}
