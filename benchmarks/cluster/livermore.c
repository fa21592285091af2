// Livermore kernels 1 to 8 as they are usually timed: each is simply repeated. In ../livermore, a
// repetition depends on a checksum of the last, which would add a round trip to every one.
#include "harness.h"

static void hydro(long n, int reps, double *x, const double *y, const double *z)
{
    double q = y[0], r = y[1], t = y[2];
    for (int rep = 0; rep < reps; rep++)
        for (long k = 0; k < n; k++)
            x[k] = q + y[k] * (r * z[k + 10] + t * z[k + 11]);
}

static void iccg(long n, int reps, double *x, const double *v)
{
    for (int rep = 0; rep < reps; rep++) {
        long ii = n, ipntp = 0;
        do {
            long ipnt = ipntp;
            ipntp += ii;
            ii /= 2;
            long i = ipntp - 1;
            for (long k = ipnt + 1; k < ipntp; k += 2) {
                i++;
                x[i] = x[k] - v[k] * x[k - 1] - v[k + 1] * x[k + 1];
            }
        } while (ii > 0);
    }
}

// Each result is kept, or a compiler could drop all repetitions but the last.
static void inner_product(long n, int reps, const double *x, const double *z, double *results)
{
    for (int rep = 0; rep < reps; rep++) {
        double q = results[rep];
        for (long k = 0; k < n; k++)
            q += z[k] * x[k];
        results[rep] = q;
    }
}

static void banded(long n, int reps, double *x, const double *y)
{
    long m = (n - 7) / 2;
    for (int rep = 0; rep < reps; rep++) {
        for (long k = 6; k < n; k += m) {
            long lw = k - 6;
            double temp = x[k - 1];
            for (long j = 4; j < n; j += 5) {
                temp -= x[lw] * y[j];
                lw++;
            }
            x[k - 1] = y[4] * temp;
        }
    }
}

static void tridiagonal(long n, int reps, double *x, const double *y, const double *z)
{
    for (int rep = 0; rep < reps; rep++)
        for (long i = 1; i < n; i++)
            x[i] = z[i] * (y[i] - x[i - 1]);
}

static void recurrence(long n, int reps, double *w, double b[n][n])
{
    for (int rep = 0; rep < reps; rep++) {
        for (long i = 1; i < n; i++) {
            w[i] = 0.01;
            for (long k = 0; k < i; k++)
                w[i] += b[k][i] * w[i - k - 1];
        }
    }
}

static void state(long n, int reps, double *x, const double *y, const double *z, const double *u)
{
    double q = y[0], r = y[1], t = y[2];
    for (int rep = 0; rep < reps; rep++)
        for (long k = 0; k < n; k++)
            x[k] = u[k] + r * (z[k] + r * y[k]) +
                   t * (u[k + 3] + r * (u[k + 2] + r * u[k + 1]) +
                        t * (u[k + 6] + q * (u[k + 5] + q * u[k + 4])));
}

static void adi(long n, int reps, double u1[2][n + 1][5], double u2[2][n + 1][5],
                double u3[2][n + 1][5], double *du1, double *du2, double *du3)
{
    double a11 = du1[0], a12 = du1[1], a13 = du1[2], a21 = du2[0], a22 = du2[1], a23 = du2[2];
    double a31 = du3[0], a32 = du3[1], a33 = du3[2], sig = du1[3];
    for (int rep = 0; rep < reps; rep++) {
        for (long kx = 1; kx < 3; kx++) {
            for (long ky = 1; ky < n; ky++) {
                du1[ky] = u1[0][ky + 1][kx] - u1[0][ky - 1][kx];
                du2[ky] = u2[0][ky + 1][kx] - u2[0][ky - 1][kx];
                du3[ky] = u3[0][ky + 1][kx] - u3[0][ky - 1][kx];
                u1[1][ky][kx] = u1[0][ky][kx] + a11 * du1[ky] + a12 * du2[ky] + a13 * du3[ky] +
                                sig * (u1[0][ky][kx + 1] - 2.0 * u1[0][ky][kx] + u1[0][ky][kx - 1]);
                u2[1][ky][kx] = u2[0][ky][kx] + a21 * du1[ky] + a22 * du2[ky] + a23 * du3[ky] +
                                sig * (u2[0][ky][kx + 1] - 2.0 * u2[0][ky][kx] + u2[0][ky][kx - 1]);
                u3[1][ky][kx] = u3[0][ky][kx] + a31 * du1[ky] + a32 * du2[ky] + a33 * du3[ky] +
                                sig * (u3[0][ky][kx + 1] - 2.0 * u3[0][ky][kx] + u3[0][ky][kx - 1]);
            }
        }
    }
}

static void repeat(int kernel, long n, int reps, double *a, long room)
{
    if (kernel == 1)
        hydro(n, reps, a, a + room, a + 2 * room);
    else if (kernel == 2)
        iccg(n, reps, a, a + room);
    else if (kernel == 3)
        inner_product(n, reps, a, a + room, a + 2 * room);
    else if (kernel == 4)
        banded(n, reps, a, a + room);
    else if (kernel == 5)
        tridiagonal(n, reps, a, a + room, a + 2 * room);
    else if (kernel == 6)
        recurrence(n, reps, a, (void *)(a + n));
    else if (kernel == 7)
        state(n, reps, a, a + room, a + 2 * room, a + 3 * room);
    else
        adi(n, reps, (void *)a, (void *)(a + room), (void *)(a + 2 * room), a + 3 * room,
            a + 4 * room, a + 5 * room);
}

// A short run comes first, since scaling the processor would also scale this machine's page faults.
int main(int argc, char **argv)
{
    Case run = read_case(argc, argv);
    long n = run.n, room = 10 * (n + 1) + run.steps;
    int kernel = run.kernel[0] - '0';
    double scale = kernel == 4 || kernel == 6 ? 1.0 / run.n : 0.25;
    double *a = begin(&run, kernel == 6 ? n + n * n : 6 * room, scale);
    repeat(kernel, n, run.steps / 4, a, room);
    run.began = now();
    repeat(kernel, n, run.steps, a, room);
    finish(&run);
    return 0;
}
