// A loop may read a callee's static table through a pointer, but not keep or compare that pointer.
// RUN: %differential %s --ranks 3 --transports auto
#include <stdio.h>

enum { N = 100 };
static const char *kept[N];
static int letter[N], same[N];

static const char *name(int k)
{
    static const char names[3][4] = {"ab", "cd", "ef"};
    return names[k];
}

int main(int argc, char **argv)
{
    const char *key = name(argc);
    (void)argv;
    for (int i = 0; i < N; i++) // splits
        letter[i] = name(i % 3)[i % 2];
    for (int i = 0; i < N; i++) // stays
        kept[i] = name(i % 3);
    for (int i = 0; i < N; i++) // stays
        same[i] = name(i % 3) == key;
    printf("%c %s %d\n", letter[N - 1], kept[N - 1], same[N - 3]);
}
