/* Heat spreading through a square plate from one hot edge: ordinary sequential C. */
#include <stdio.h>

#define N 500
#define STEPS 10000

static double plate[N][N], next[N][N];

static void step(double from[N][N], double to[N][N])
{
    for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
            to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            plate[i][j] = next[i][j] = i == 0 ? 100.0 : 20.0;

    for (int t = 0; t < STEPS; t += 2) {
        step(plate, next);
        step(next, plate);
    }

    double total = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            total += plate[i][j];
    printf("mean temperature %.17g\n", total / (N * N));
    return 0;
}
