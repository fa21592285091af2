// A time loop keeps its data on other nodes when its steps are in another file of the project.
// A step that sent an array would move 80,000 bytes.
// RUN: rm -rf %t && %parcc %s %S/Inputs/solver.c -o %t/ --link-runtime --quiet
// RUN: %mpicc -O1 -DPARCC_VECTOR_LIMIT=0 -Wall -Wextra -Werror %t/*.c -o %t/par %with_runtime
// RUN: env PARCC_TRANSPORT=mpi PARCC_FORCE=1 PARCC_PROFILE=%t.json %mpiexec -n 3 %t/par > %t.out
// RUN: cc -O1 %s %S/Inputs/solver.c -o %t/plain && %t/plain | diff - %t.out
// RUN: %python %S/Inputs/traffic.py %S/Inputs/solver.c %t.json
#include "Inputs/data.h"
#include "Inputs/solver.h"

enum { N = 100 };

int main(void)
{
    struct field now = {N, N, random_doubles(N * N)}, next = {N, N, random_doubles(N * N)};
    for (int t = 0; t < 60; t++) {
        advance(&now, &next);
        printf("%a\n", now.data[N * N / 2]);
    }
    print_hash("now", now.data, N * N * sizeof *now.data);
}
