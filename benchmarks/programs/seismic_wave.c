// Acoustic waves in layered rock: fourth order in space, three rotating time levels.
// small: 19 9
// expect: parallel
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int nx, ny, nz;
    float *prev, *cur, *next;
    float *courant2;
} Model;

#define AT(m, i, j, k) (((size_t)(i) * (m)->ny + (j)) * (m)->nz + (k))

static Model *model_new(int nx, int ny, int nz)
{
    Model *m = malloc(sizeof *m);
    size_t cells = (size_t)nx * ny * nz;
    m->nx = nx;
    m->ny = ny;
    m->nz = nz;
    m->prev = calloc(cells, sizeof(float));
    m->cur = calloc(cells, sizeof(float));
    m->next = calloc(cells, sizeof(float));
    m->courant2 = malloc(cells * sizeof(float));
    for (int i = 0; i < nx; i++)
        for (int j = 0; j < ny; j++)
            for (int k = 0; k < nz; k++) {
                float c = k < nz / 3 + i / 8 ? 0.25f : 0.4f;
                m->courant2[AT(m, i, j, k)] = c * c;
                m->cur[AT(m, i, j, k)] = 1e-6f * ((7 * i + 3 * j + k) % 11 - 5);
            }
    return m;
}

static void advance(Model *m)
{
    const float c0 = -7.5f, c1 = 4.0f / 3, c2 = -1.0f / 12;
    const long sx = (long)m->ny * m->nz, sy = m->nz;

    // omp: parallel for
    for (int i = 2; i < m->nx - 2; i++)
        for (int j = 2; j < m->ny - 2; j++)
            for (int k = 2; k < m->nz - 2; k++) {
                size_t at = AT(m, i, j, k);
                const float *u = m->cur + at;
                float lap = c0 * u[0] + c1 * (u[-sx] + u[sx] + u[-sy] + u[sy] + u[-1] + u[1]) +
                            c2 * (u[-2 * sx] + u[2 * sx] + u[-2 * sy] + u[2 * sy] + u[-2] + u[2]);
                m->next[at] = 2 * u[0] - m->prev[at] + m->courant2[at] * lap;
            }

    float *oldest = m->prev;
    m->prev = m->cur;
    m->cur = m->next;
    m->next = oldest;
}

static float ricker(int step)
{
    double a = M_PI * 0.04 * (step - 30);
    return (1 - 2 * a * a) * exp(-a * a);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 160, steps = argc > 2 ? atoi(argv[2]) : 240;
    Model *m = model_new(n, n + 4, n - 3);

    for (int step = 0; step < steps; step++) {
        if (step < 70)
            m->cur[AT(m, n / 2, n / 2, 4)] += ricker(step);
        advance(m);
        if (step % 100 == 0)
            printf("step %4d  geophone %.9g\n", step, m->cur[AT(m, n / 3, n / 2, 3)]);
    }

    double energy = 0;
    for (size_t c = 0; c < (size_t)m->nx * m->ny * m->nz; c++)
        energy += (double)m->cur[c] * m->cur[c];
    printf("energy %.17g\n", energy);
    return 0;
}
