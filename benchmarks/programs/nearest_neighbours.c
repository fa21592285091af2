// Classification by the k nearest neighbours, with a confusion matrix.
// small: 150 37
// expect: parallel
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FEATURES = 32, CLASSES = 6, K = 7 };

typedef struct {
    float feature[FEATURES];
    int label;
} sample;

static sample *make_samples(size_t count)
{
    sample *s = malloc(count * sizeof *s);
    for (size_t i = 0; i < count; i++) {
        s[i].label = rand() % CLASSES;
        for (int f = 0; f < FEATURES; f++)
            s[i].feature[f] = (f % CLASSES == s[i].label) + 3.0f * rand() / RAND_MAX;
    }
    return s;
}

static float distance2(const float *a, const float *b, int n)
{
    float sum = 0;
    while (n--) {
        float d = *a++ - *b++;
        sum += d * d;
    }
    return sum;
}

static int classify(const sample *query, const sample *known, size_t count)
{
    float best[K];
    int label[K], votes[CLASSES], winner = 0;

    for (int k = 0; k < K; k++) {
        best[k] = FLT_MAX;
        label[k] = 0;
    }
    for (size_t j = 0; j < count; j++) {
        float d = distance2(query->feature, known[j].feature, FEATURES);
        if (d >= best[K - 1])
            continue;
        int k = K - 1;
        for (; k > 0 && best[k - 1] > d; k--) {
            best[k] = best[k - 1];
            label[k] = label[k - 1];
        }
        best[k] = d;
        label[k] = known[j].label;
    }
    memset(votes, 0, sizeof votes);
    for (int k = 0; k < K; k++)
        if (++votes[label[k]] > votes[winner])
            winner = label[k];
    return winner;
}

int main(int argc, char **argv)
{
    size_t ntrain = argc > 1 ? atol(argv[1]) : 30000, ntest = argc > 2 ? atol(argv[2]) : 6000;
    sample *train = make_samples(ntrain), *test = make_samples(ntest);
    int confusion[CLASSES][CLASSES] = {{0}}, correct = 0;

    // omp: parallel for reduction(+:correct, confusion)
    for (size_t i = 0; i < ntest; i++) {
        int guess = classify(&test[i], train, ntrain);
        confusion[test[i].label][guess]++;
        if (guess == test[i].label)
            correct++;
    }

    for (int a = 0; a < CLASSES; a++)
        for (int b = 0; b < CLASSES; b++)
            printf("%5d%c", confusion[a][b], b == CLASSES - 1 ? '\n' : ' ');
    printf("%d of %zu correct\n", correct, ntest);
    return 0;
}
