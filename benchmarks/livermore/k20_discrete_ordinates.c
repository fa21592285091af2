// Livermore kernel 20: discrete ordinates transport, a conditional recurrence.
// small: 1000 3
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 110000), reps = repetitions(argc, argv, 740);
    double *g = doubles(n, 0, 1), *u = doubles(n, 0, 1), *v = doubles(n, 0, 1);
    double *w = doubles(n, 0, 1), *x = doubles(n, 0, 1), *y = doubles(n, 0, 1);
    double *z = doubles(n, 0, 1), *vx = doubles(n, 1, 2), *xx = doubles(n + 1, 0, 1);
    double dk = uniform(1, 2), s = uniform(0.1, 0.2), t = uniform(0.8, 0.9);

    for (long rep = 0; rep < reps; rep++) {
        for (long k = 0; k < n; k++) {
            double di = y[k] - g[k] / (xx[k] + dk), dn = 0.2;
            if (di != 0) {
                dn = z[k] / di;
                if (t < dn)
                    dn = t;
                if (s > dn)
                    dn = s;
            }
            x[k] = ((w[k] + v[k] * dn) * xx[k] + u[k]) / (vx[k] + v[k] * dn);
            xx[k + 1] = (x[k] - xx[k]) * dn + xx[k];
        }
        record(x[any(n)]);
        u[any(n)] = uniform(0, 1);
    }
    record_all(x, n);
    record_all(xx, n + 1);
    return report();
}
