// Smith-Waterman search of a protein database, with affine gaps and two reused score rows.
// small: 23 40
// expect: parallel
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAXQUERY 1024
#define GAP_OPEN 11
#define GAP_EXTEND 1

static signed char score[26][26];

static int max(int a, int b)
{
    return a > b ? a : b;
}

static char *random_protein(int length)
{
    char *s = malloc(length + 1);
    for (int i = 0; i < length; i++)
        s[i] = "ACDEFGHIKLMNPQRSTVWY"[rand() % 20];
    s[length] = '\0';
    return s;
}

static int align(const char *query, const char *subject, int *h, int *e)
{
    int m = strlen(query), best = 0;

    for (int j = 0; j <= m; j++)
        h[j] = e[j] = 0;
    for (const char *c = subject; *c; c++) {
        int diagonal = 0, f = 0;
        for (int j = 1; j <= m; j++) {
            e[j] = max(e[j] - GAP_EXTEND, h[j] - GAP_OPEN);
            f = max(f - GAP_EXTEND, h[j - 1] - GAP_OPEN);
            int here = max(max(0, diagonal + score[*c - 'A'][query[j - 1] - 'A']), max(e[j], f));
            diagonal = h[j];
            h[j] = here;
            best = max(best, here);
        }
    }
    return best;
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 5000, length = argc > 2 ? atoi(argv[2]) : 400;
    int h[MAXQUERY + 1], e[MAXQUERY + 1], best = -1, best_at = -1;
    long total = 0;

    if (length > MAXQUERY)
        return 1;
    for (int a = 0; a < 26; a++)
        for (int b = 0; b < 26; b++)
            score[a][b] = a == b ? 5 + a % 4 : (a * b + a + b) % 5 - 3;
    char *query = random_protein(length), **database = malloc(count * sizeof *database);
    for (int i = 0; i < count; i++)
        database[i] = random_protein(20 + rand() % (2 * length));
    int *scores = malloc(count * sizeof *scores);

    // omp: parallel for private(h, e) schedule(dynamic, 8)
    for (int i = 0; i < count; i++)
        scores[i] = align(query, database[i], h, e);

    for (int i = 0; i < count; i++) {
        total += (long)(i + 1) * scores[i];
        if (scores[i] > best) {
            best = scores[i];
            best_at = i;
        }
    }
    printf("best hit %d with score %d; weighted total %ld\n", best_at, best, total);
    return 0;
}
