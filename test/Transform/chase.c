// A loop may read through lists and trees, as long as it writes none of what it reads that way.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

enum { N = 101 };

typedef struct Node {
    double key, sum;
    const double *weight;
    struct Node *next, *left, *right;
} Node;

static Node pool[N], *heads[7], *root;
static double out[N], weights[N];

static void build(void)
{
    fill(weights, N);
    for (int i = 0; i < N; i++) {
        Node *node = i % 2 ? &pool[i] : calloc(1, sizeof *node), **slot = &root;
        *node = (Node){.key = weights[i], .weight = &weights[i * 5 % N], .next = heads[i % 7]};
        heads[i % 7] = node;
        while (*slot)
            slot = node->key < (*slot)->key ? &(*slot)->left : &(*slot)->right;
        *slot = node;
    }
}

static void sum_list(double *result)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; speculation on pointers
    for (int i = 0; i < N; i++) { // splits
        double sum = i;
        for (const Node *node = heads[i % 7]; node; node = node->next)
            sum = 0.5 * sum + *node->weight;
        result[i] = sum;
    }
}

static void writes_another_member(void)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; speculation on pointers
    for (int i = 0; i < N; i++) // splits
        for (const Node *node = heads[i % 7]; node; node = node->next)
            pool[i].sum += node->key;
}

static void writes_the_same_member(void)
{
    for (int i = 0; i < N; i++)
        for (const Node *node = heads[i % 7]; node; node = node->next)
            pool[i].sum += 0.1 * node->sum;
}

static void writes_the_list(void)
{
    // CHECK: :[[@LINE+1]]:5: remark: sequential: what 'node->{{.*}} cannot be traced
    for (int i = 0; i < N; i++)
        for (Node *node = heads[i % 7]; node; node = node->next)
            node->sum += i;
}

static void add_near(const Node *node, double key, double *sum)
{
    if (!node)
        return;
    *sum += *node->weight;
    add_near(key < node->key ? node->left : node->right, key, sum);
}

static void search_tree(double *result)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations; speculation on pointers
    for (int i = 0; i < N; i++) { // splits
        double sum = 0;
        add_near(root, 100.0 * i - 5000, &sum);
        result[i] = sum / 8;
    }
}

static void mark_path(Node *node, double key)
{
    if (!node)
        return;
    node->sum++;
    mark_path(key < node->key ? node->left : node->right, key);
}

static void writes_the_tree(void)
{
    // CHECK: :[[@LINE+1]]:5: remark: sequential: recursive 'mark_path'
    for (int i = 0; i < N; i++)
        mark_path(root, out[i]);
}

int main(void)
{
    build();
    sum_list(out);
    show(out, sizeof out);
    search_tree(out);
    show(out, sizeof out);
    // These write what the nodes point to, so their checks must fail.
    sum_list(weights);
    search_tree(weights);
    show(weights, sizeof weights);
    writes_another_member();
    writes_the_same_member();
    writes_the_list();
    writes_the_tree();
    for (int i = 0; i < N; i++)
        out[i] = pool[i].sum;
    show(out, sizeof out);
}
