// A dam break in a closed basin: finite volumes with Rusanov fluxes and an adaptive time step.
// small: 21 6
// expect: parallel
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define G 9.81
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef struct {
    double h, hu, hv;
} State;

static void reflect(int n, State q[n + 2][n + 2])
{
    for (int k = 1; k <= n; k++) {
        q[0][k] = q[1][k];
        q[0][k].hu *= -1;
        q[n + 1][k] = q[n][k];
        q[n + 1][k].hu *= -1;
        q[k][0] = q[k][1];
        q[k][0].hv *= -1;
        q[k][n + 1] = q[k][n];
        q[k][n + 1].hv *= -1;
    }
}

static double fastest_wave(int n, State q[n + 2][n + 2])
{
    double speed = 0;
    // omp: parallel for reduction(max:speed)
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++) {
            double flow = MAX(fabs(q[i][j].hu), fabs(q[i][j].hv)) / q[i][j].h;
            speed = fmax(speed, flow + sqrt(G * q[i][j].h));
        }
    return speed;
}

/* The flux through a face whose normal is (nx, ny). */
static void rusanov(const State *l, const State *r, double nx, double ny, State *flux)
{
    double ul = (l->hu * nx + l->hv * ny) / l->h, ur = (r->hu * nx + r->hv * ny) / r->h;
    double a = MAX(fabs(ul) + sqrt(G * l->h), fabs(ur) + sqrt(G * r->h));
    double pressure = 0.5 * G * (l->h * l->h + r->h * r->h);

    flux->h = 0.5 * (l->h * ul + r->h * ur - a * (r->h - l->h));
    flux->hu = 0.5 * (l->hu * ul + r->hu * ur + pressure * nx - a * (r->hu - l->hu));
    flux->hv = 0.5 * (l->hv * ul + r->hv * ur + pressure * ny - a * (r->hv - l->hv));
}

static void update(int n, State q[n + 2][n + 2], State fx[n + 2][n + 2], State fy[n + 2][n + 2],
                   double ratio)
{
    // omp: parallel for
    for (int i = 0; i <= n; i++)
        for (int j = 0; j <= n; j++) {
            if (j > 0)
                rusanov(&q[i][j], &q[i + 1][j], 1, 0, &fx[i][j]);
            if (i > 0)
                rusanov(&q[i][j], &q[i][j + 1], 0, 1, &fy[i][j]);
        }
    // omp: parallel for
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++) {
            State *c = &q[i][j];
            c->h -= ratio * (fx[i][j].h - fx[i - 1][j].h + fy[i][j].h - fy[i][j - 1].h);
            c->hu -= ratio * (fx[i][j].hu - fx[i - 1][j].hu + fy[i][j].hu - fy[i][j - 1].hu);
            c->hv -= ratio * (fx[i][j].hv - fx[i - 1][j].hv + fy[i][j].hv - fy[i][j - 1].hv);
        }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 400, steps = argc > 2 ? atoi(argv[2]) : 600;
    size_t cells = (size_t)(n + 2) * (n + 2);
    State(*q)[n + 2] = calloc(cells, sizeof(State));
    State(*fx)[n + 2] = calloc(cells, sizeof(State)), (*fy)[n + 2] = calloc(cells, sizeof(State));
    double dx = 100.0 / n, elapsed = 0, energy = 0;

    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++)
            q[i][j].h = hypot(i * dx - 30, j * dx - 45) < 15 ? 5 : 1 + 0.001 * j * dx;
    for (int step = 0; step < steps; step++) {
        double dt = 0.4 * dx / fastest_wave(n, q);
        reflect(n, q);
        update(n, q, fx, fy, dt / dx);
        elapsed += dt;
    }
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++) {
            State c = q[i][j];
            energy += 0.5 * ((c.hu * c.hu + c.hv * c.hv) / c.h + G * c.h * c.h);
        }
    printf("time %.17g\nenergy %.17g\n", elapsed, energy * dx * dx);
    return 0;
}
