// Livermore kernel 17: implicit, conditional computation.
// small: 101 3
#include "livermore.h"

int main(int argc, char **argv)
{
    long n = size(argc, argv, 150000), reps = repetitions(argc, argv, 1400);
    double *vsp = doubles(n, 0, 0.5), *vstp = doubles(n, 0, 1), *vlr = doubles(n, 0, 0.5);
    double *vlin = doubles(n, 0, 1), *vxne = doubles(n, 0, 1), *vxnd = doubles(n, 0, 1);
    double *ve3 = doubles(n, 0, 1);

    for (long rep = 0; rep < reps; rep++) {
        double scale = 5.0 / 3.0, xnm = 1.0 / 3.0, e6 = 1.03 / 3.07;
        for (long i = n - 1; i > 0; i--) {
            double e3 = xnm * vlr[i] + vlin[i], xnei = vxne[i], xnc = scale * e3;
            vxnd[i] = e6;
            if (xnm > xnc || xnei > xnc) {
                e6 = xnm * vsp[i] + vstp[i];
                vxne[i] = e6;
                ve3[i] = e6;
            } else {
                ve3[i] = e3;
                e6 = e3 + e3 - xnm;
                vxne[i] = e3 + e3 - xnei;
            }
            xnm = e6;
        }
        record(ve3[any(n)] + vxnd[any(n)]);
        vlin[any(n)] = uniform(0, 1);
    }
    record_all(vxne, n);
    record_all(vxnd, n);
    record_all(ve3, n);
    return report();
}
