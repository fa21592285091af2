// Conway's game of life on a torus.
// small: 29 7
// expect: parallel
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define MAXSIZE 1024

bool world[2][MAXSIZE][MAXSIZE];
int size, generation;
long births, deaths;

static int neighbours(int now, int row, int col)
{
    int count = 0;
    for (int dr = -1; dr <= 1; dr++)
        for (int dc = -1; dc <= 1; dc++)
            if (dr != 0 || dc != 0)
                count += world[now][(row + dr + size) % size][(col + dc + size) % size];
    return count;
}

static void evolve(void)
{
    int now = generation % 2;
    // omp: parallel for reduction(+:births, deaths)
    for (int row = 0; row < size; row++) {
        for (int col = 0; col < size; col++) {
            bool alive = world[now][row][col], lives;
            switch (neighbours(now, row, col)) {
            case 2:
                lives = alive;
                break;
            case 3:
                lives = true;
                break;
            default:
                lives = false;
            }
            world[1 - now][row][col] = lives;
            births += lives && !alive;
            deaths += alive && !lives;
        }
    }
    generation++;
}

int main(int argc, char **argv)
{
    int generations = argc > 2 ? atoi(argv[2]) : 300;
    unsigned long hash = 0;

    size = argc > 1 ? atoi(argv[1]) : 1000;
    if (size < 3 || size > MAXSIZE) {
        fprintf(stderr, "the size must be from 3 to %d\n", MAXSIZE);
        return 1;
    }
    for (int row = 0; row < size; row++)
        for (int col = 0; col < size; col++)
            world[0][row][col] = rand() % 3 == 0;
    while (generation < generations)
        evolve();
    for (int row = 0; row < size; row++)
        for (int col = 0; col < size; col++)
            hash = hash * 1000003 + world[generation % 2][row][col];
    printf("%ld births, %ld deaths, hash %016lx\n", births, deaths, hash);
    return 0;
}
