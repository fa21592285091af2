// A string function stays within the array that its argument points into.
// RUN: %parcc %s -o %t.c --report | FileCheck %s
// RUN: %differential %s
#include "../Inputs/sample.h"

#include <string.h>

enum { N = 101 };

static struct {
    char name[12], label[24];
    int found;
} items[N];

static char text[N * 8];

static void label_items(void)
{
    // CHECK: :[[@LINE+1]]:5: remark: split: independent iterations
    for (int i = 0; i < N; i++) { // splits
        char prefix[4] = "";
        strncpy(prefix, items[i].name, 3);
        strcpy(items[i].label, items[(i + 1) % N].name);
        strcat(items[i].label, prefix);
        const char *seven = strchr(items[i].label, '7');
        items[i].found = seven ? (int)(seven - items[i].label) : strstr(prefix, "n1") != NULL;
    }
}

static void copies_along(void)
{
    // CHECK: :[[@LINE+1]]:5: remark: sequential: iterations depend on each other
    for (int i = 1; i < N; i++)
        strncpy(items[i].name + 1, items[i - 1].name, 3);
}

static void runs_into_the_next_row(char *rows, int width)
{
    for (int i = 0; i < N - 1; i++) { // stays
        for (int k = 0; k < width; k++)
            rows[i * width + k] = (char)('a' + k);
        items[i].found += (int)strlen(rows + i * width);
    }
}

int main(void)
{
    for (int i = 0; i < N; i++)
        snprintf(items[i].name, sizeof items[i].name, "n%d", i * 37);
    label_items();
    copies_along();
    memset(text, 'x', sizeof text - 1);
    text[500] = 0;
    runs_into_the_next_row(text, 8);
    show(items, sizeof items);
}
