// Livermore kernel 14: one-dimensional particle in cell.
// small: 1001 3
// expect: parallel
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 110000), reps = repetitions(argc, argv, 6500);
    double *vx = doubles(n, 0, 1), *xx = doubles(n, 0, 1), *xi = doubles(n, 0, 1);
    double *ex1 = doubles(n, 0, 1), *dex1 = doubles(n, 0, 1), *rx = doubles(n, 0, 1);
    double *grd = doubles(n, 1, 512), *ex = doubles(512, 0, 2048), *dex = doubles(512, 0, 1);
    double *rh = doubles(2049, 0, 1), flx = 0.001;
    long *ix = zeros(n, sizeof *ix), *ir = zeros(n, sizeof *ir);

    for (long rep = 0; rep < reps; rep++) {
        // omp: parallel for
        for (long k = 0; k < n; k++) {
            vx[k] = 0.0;
            xx[k] = 0.0;
            ix[k] = (long)grd[k];
            xi[k] = (double)ix[k];
            ex1[k] = ex[ix[k] - 1];
            dex1[k] = dex[ix[k] - 1];
        }
        // omp: parallel for
        for (long k = 0; k < n; k++) {
            vx[k] = vx[k] + ex1[k] + (xx[k] - xi[k]) * dex1[k];
            xx[k] = xx[k] + vx[k] + flx;
            ir[k] = (long)xx[k];
            rx[k] = xx[k] - ir[k];
            ir[k] = (ir[k] & 2047) + 1;
            xx[k] = rx[k] + ir[k];
        }
        for (long k = 0; k < n; k++) {
            rh[ir[k] - 1] += 1.0 - rx[k];
            rh[ir[k]] += rx[k];
        }
        record(xx[any(n)] + rh[any(2049)]);
        grd[any(n)] = uniform(1, 512);
    }
    record_all(vx, n);
    record_all(xx, n);
    record_all(rh, 2049);
    return report();
}
