// Nothing that the loop keeps in a register may be reached through a pointer.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

struct vector {
    int size;
    double *data;
};

double scale[200];
double gain = 3;

static void apart(struct vector *v)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int i = 0; i < v->size; i++) // splits
        v->data[i] = v->data[i] * gain + *scale;
}

static void holds_the_invariant(double *v, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int i = 0; i < n; i++) // stays
        v[i] = v[i] + scale[100];
}

static void is_the_global(double *total, double *out, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: split:
    for (int i = 0; i < n; i++) { // stays
        gain = i * 0.5;
        out[i] = *total;
    }
}

struct node {
    struct node *next;
    double value;
};

void walks_a_list(struct node **heads, int n)
{
    // CHECK: :[[@LINE+1]]:5: remark: sequential: {{.*}} [pointer]
    for (int i = 0; i < n; i++)
        for (struct node *p = heads[i]; p; p = p->next)
            p->value = i;
}

int main(void)
{
    double data[200];
    fill(data, 200);
    fill(scale, 200);
    apart(&(struct vector){200, data});
    holds_the_invariant(scale, 200);
    show(data, sizeof data);
    is_the_global(&gain, data, 200);
    show(data, sizeof data);
    show(scale, sizeof scale);
}
