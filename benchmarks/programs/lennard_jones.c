// Molecular dynamics of a Lennard-Jones fluid: velocity Verlet with neighbour lists from cells.
// small: 5 12
// expect: parallel
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAXNB 128
#define RCUT 2.5
#define SKIN 0.3

typedef struct {
    double x, y, z;
} vec;

static int natoms, ncell;
static double box;
static vec *pos, *vel, *force;
static int *head, *link, *nnb, (*nb)[MAXNB];

static double nearest(double d)
{
    if (d > 0.5 * box)
        return d - box;
    if (d < -0.5 * box)
        return d + box;
    return d;
}

static vec separation(int i, int j)
{
    vec d;
    d.x = nearest(pos[i].x - pos[j].x);
    d.y = nearest(pos[i].y - pos[j].y);
    d.z = nearest(pos[i].z - pos[j].z);
    return d;
}

static int cell_of(double x)
{
    return (int)(x / box * ncell) % ncell;
}

static void build_lists(void)
{
    for (int c = 0; c < ncell * ncell * ncell; c++)
        head[c] = -1;
    for (int i = 0; i < natoms; i++) {
        int c = (cell_of(pos[i].x) * ncell + cell_of(pos[i].y)) * ncell + cell_of(pos[i].z);
        link[i] = head[c];
        head[c] = i;
    }
    // omp: parallel for
    for (int i = 0; i < natoms; i++) {
        nnb[i] = 0;
        for (int k = 0; k < 27; k++) {
            int cx = (cell_of(pos[i].x) + k / 9 - 1 + ncell) % ncell;
            int cy = (cell_of(pos[i].y) + k / 3 % 3 - 1 + ncell) % ncell;
            int cz = (cell_of(pos[i].z) + k % 3 - 1 + ncell) % ncell;
            for (int j = head[(cx * ncell + cy) * ncell + cz]; j >= 0; j = link[j]) {
                vec d = separation(i, j);
                if (j == i || d.x * d.x + d.y * d.y + d.z * d.z > (RCUT + SKIN) * (RCUT + SKIN))
                    continue;
                if (nnb[i] == MAXNB) {
                    fprintf(stderr, "atom %d has too many neighbours\n", i);
                    exit(1);
                }
                nb[i][nnb[i]++] = j;
            }
        }
    }
}

static double compute_forces(void)
{
    double epot = 0;
    // omp: parallel for reduction(+:epot)
    for (int i = 0; i < natoms; i++) {
        force[i].x = force[i].y = force[i].z = 0;
        for (int k = 0; k < nnb[i]; k++) {
            vec d = separation(i, nb[i][k]);
            double r2 = d.x * d.x + d.y * d.y + d.z * d.z;
            if (r2 < RCUT * RCUT) {
                double s2 = 1 / r2, s6 = s2 * s2 * s2, f = 48 * s2 * s6 * (s6 - 0.5);
                force[i].x += f * d.x;
                force[i].y += f * d.y;
                force[i].z += f * d.z;
                epot += 2 * s6 * (s6 - 1);
            }
        }
    }
    return epot;
}

static void kick(double h)
{
    for (int i = 0; i < natoms; i++) {
        vel[i].x += h * force[i].x;
        vel[i].y += h * force[i].y;
        vel[i].z += h * force[i].z;
    }
}

static void drift(double h)
{
    for (vec *p = pos, *v = vel; p < pos + natoms; p++, v++) {
        p->x += h * v->x;
        p->y += h * v->y;
        p->z += h * v->z;
        p->x -= box * floor(p->x / box);
        p->y -= box * floor(p->y / box);
        p->z -= box * floor(p->z / box);
    }
}

int main(int argc, char **argv)
{
    int side = argc > 1 ? atoi(argv[1]) : 14, steps = argc > 2 ? atoi(argv[2]) : 200;
    static const vec fcc[4] = {{0, 0, 0}, {0, .5, .5}, {.5, 0, .5}, {.5, .5, 0}};
    double a = 1.7, dt = 0.004;

    natoms = 4 * side * side * side;
    box = a * side;
    ncell = (int)(box / (RCUT + SKIN));
    pos = malloc(natoms * sizeof *pos);
    vel = malloc(natoms * sizeof *vel);
    force = malloc(natoms * sizeof *force);
    head = malloc(ncell * ncell * ncell * sizeof *head);
    link = malloc(natoms * sizeof *link);
    nnb = malloc(natoms * sizeof *nnb);
    nb = malloc(natoms * sizeof *nb);
    srand48(7);
    for (int i = 0; i < natoms; i++) {
        int c = i / 4;
        pos[i].x = a * (c % side + fcc[i % 4].x);
        pos[i].y = a * (c / side % side + fcc[i % 4].y);
        pos[i].z = a * (c / side / side + fcc[i % 4].z);
        vel[i].x = 4 * (drand48() - 0.5);
        vel[i].y = 4 * (drand48() - 0.5);
        vel[i].z = 4 * (drand48() - 0.5);
    }

    build_lists();
    compute_forces();
    for (int step = 1; step <= steps; step++) {
        kick(dt / 2);
        drift(dt);
        if (step % 10 == 0)
            build_lists();
        double epot = compute_forces(), ekin = 0;
        kick(dt / 2);
        for (int i = 0; i < natoms; i++)
            ekin += 0.5 * (vel[i].x * vel[i].x + vel[i].y * vel[i].y + vel[i].z * vel[i].z);
        if (step % 50 == 0 || step == steps)
            printf("%4d  potential %.17g  kinetic %.17g\n", step, epot, ekin);
    }
    return 0;
}
