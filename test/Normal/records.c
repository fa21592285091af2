// Structs that are passed, returned and copied become scalars. Unions stay in memory.
// RUN: %parcc --dump=ir %s -o %t.c 2>&1 | FileCheck %s
// RUN: %differential %s --ranks 3 --transports auto
#include <stdio.h>

typedef struct {
    double x, y;
} Vec;

typedef struct {
    Vec at;
    int next;
} Node;

enum { N = 120 };
static Node nodes[N];
static Vec out[N];

static Vec turn(Vec v)
{
    return (Vec){-v.y, v.x};
}

static void add(Vec *sum, Vec v)
{
    sum->x += v.x;
    sum->y += v.y;
}

int main(void)
{
    Vec sum;
    for (int i = 0; i < N; i++) // splits
        nodes[i] = (Node){.at.x = i, .next = (i * 7 + 1) % N};

    // CHECK: double sum_x;
    // CHECK: double node_at_x;
    // CHECK: sum_x += node_at_x;
    // CHECK: pun.bits
    // CHECK: sum.x = sum_x;
    for (int i = 0; i < N; i++) { // splits
        Node node = nodes[i];
        node = nodes[node.next];
        sum = i % 2 ? turn(node.at) : (Vec){1, 2};
        add(&sum, node.at);
        sum = turn(sum);
        union {
            double real;
            long bits;
        } pun = {sum.x};
        sum.y += (double)(pun.bits >> 52);
        out[i] = sum;
    }
    printf("%a %a\n", sum.x, sum.y);
    for (int i = 0; i < N; i++)
        printf("%a %a\n", out[i].x, out[i].y);
}
