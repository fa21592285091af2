// Welch's power spectrum and the peak of each frame, by a batch of radix-2 FFTs.
// small: 13 64
// expect: parallel
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void fft(double complex *a, unsigned n, const double complex *twiddle)
{
    for (unsigned i = 1, j = 0; i < n; i++) {
        unsigned bit = n >> 1;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j ^= bit;
        if (i < j) {
            double complex t = a[i];
            a[i] = a[j];
            a[j] = t;
        }
    }
    for (unsigned len = 2; len <= n; len <<= 1) {
        for (unsigned start = 0; start < n; start += len) {
            for (unsigned k = 0; k < len / 2; k++) {
                double complex u = a[start + k];
                double complex v = a[start + k + len / 2] * twiddle[k * (n / len)];
                a[start + k] = u + v;
                a[start + k + len / 2] = u - v;
            }
        }
    }
}

int main(int argc, char **argv)
{
    unsigned frames = argc > 1 ? atoi(argv[1]) : 50000, n = argc > 2 ? atoi(argv[2]) : 2048;
    unsigned hop = n / 32, length = frames * hop + n;
    float *signal = malloc(length * sizeof *signal);
    double *window = malloc(n * sizeof *window), *power = calloc(n / 2, sizeof *power);
    double complex *twiddle = malloc(n / 2 * sizeof *twiddle);
    unsigned *peak = malloc(frames * sizeof *peak);

    // omp: parallel for
    for (unsigned t = 0; t < length; t++)
        signal[t] = sin(0.1 * t + 1.0 * t * t / length) + 0.3 * cos(0.9 * t);
    for (unsigned k = 0; k < n; k++)
        window[k] = 0.5 - 0.5 * cos(2 * M_PI * k / n);
    for (unsigned k = 0; k < n / 2; k++)
        twiddle[k] = cexp(-2 * M_PI * I * k / n);

    // omp: parallel for reduction(+:power[:n / 2])
    for (unsigned f = 0; f < frames; f++) {
        double complex *work = malloc(n * sizeof *work);
        double strongest = -1;
        for (unsigned k = 0; k < n; k++)
            work[k] = window[k] * signal[f * hop + k];
        fft(work, n, twiddle);
        for (unsigned k = 0; k < n / 2; k++) {
            double p = creal(work[k]) * creal(work[k]) + cimag(work[k]) * cimag(work[k]);
            power[k] += p;
            if (p > strongest) {
                strongest = p;
                peak[f] = k;
            }
        }
        free(work);
    }

    unsigned long track = 0;
    for (unsigned f = 0; f < frames; f++)
        track = track * 31 + peak[f];
    for (unsigned k = 0; k < n / 2; k += n / 16)
        printf("bin %4u  power %.17g\n", k, power[k] / frames);
    printf("peak track %016lx\n", track);
    return 0;
}
