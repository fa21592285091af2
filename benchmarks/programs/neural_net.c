// Trains a multilayer perceptron on a synthetic regression by minibatch gradient descent.
// small: 21 3
// expect: parallel
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BATCH 128
#define LAYERS 3

typedef struct {
    int in, out;
    float *w, *b, *dw, *db;
    float *y, *dy; /* activations, and the loss's gradient by them */
} Layer;

static float *random_floats(int count, float range)
{
    float *p = malloc(count * sizeof *p);
    for (int i = 0; i < count; i++)
        p[i] = range * (2.0f * rand() / RAND_MAX - 1);
    return p;
}

static Layer layer_new(int in, int out)
{
    Layer l = {.in = in, .out = out};
    l.w = random_floats(in * out, sqrtf(3.0f / in));
    l.dw = random_floats(in * out, 0);
    l.b = random_floats(out, 0.1f);
    l.db = random_floats(out, 0);
    l.y = random_floats(BATCH * out, 0);
    l.dy = random_floats(BATCH * out, 0);
    return l;
}

static void forward(Layer *l, const float *x, int relu)
{
    // omp: parallel for
    for (int s = 0; s < BATCH; s++) {
        for (int o = 0; o < l->out; o++) {
            float z = l->b[o];
            for (int i = 0; i < l->in; i++)
                z += l->w[o * l->in + i] * x[s * l->in + i];
            l->y[s * l->out + o] = relu && z < 0 ? 0 : z;
        }
    }
}

static void backward(Layer *l, const float *x, float *dx)
{
    memset(l->dw, 0, l->in * l->out * sizeof(float));
    memset(l->db, 0, l->out * sizeof(float));
    for (int s = 0; s < BATCH; s++) {
        // omp: parallel for
        for (int o = 0; o < l->out; o++) {
            float g = l->dy[s * l->out + o];
            l->db[o] += g;
            for (int i = 0; i < l->in; i++)
                l->dw[o * l->in + i] += g * x[s * l->in + i];
        }
    }
    if (dx == NULL)
        return;
    // omp: parallel for
    for (int s = 0; s < BATCH; s++) {
        for (int i = 0; i < l->in; i++) {
            float g = 0;
            for (int o = 0; o < l->out; o++)
                g += l->dy[s * l->out + o] * l->w[o * l->in + i];
            dx[s * l->in + i] = x[s * l->in + i] > 0 ? g : 0;
        }
    }
}

static void descend(Layer *l, float rate)
{
    for (int i = 0; i < l->in * l->out; i++)
        l->w[i] -= rate * l->dw[i];
    for (int o = 0; o < l->out; o++)
        l->b[o] -= rate * l->db[o];
}

int main(int argc, char **argv)
{
    int hidden = argc > 1 ? atoi(argv[1]) : 300, steps = argc > 2 ? atoi(argv[2]) : 120;
    int inputs = 64, outputs = 10, batches = 16;
    float *data = random_floats(batches * BATCH * inputs, 1);
    Layer net[LAYERS], *last = &net[LAYERS - 1];

    for (int l = 0; l < LAYERS; l++)
        net[l] = layer_new(l == 0 ? inputs : hidden, l == LAYERS - 1 ? outputs : hidden);
    for (int step = 1; step <= steps; step++) {
        const float *x = data + step % batches * BATCH * inputs;
        double loss = 0;
        for (int l = 0; l < LAYERS; l++)
            forward(&net[l], l ? net[l - 1].y : x, l < LAYERS - 1);
        for (int s = 0; s < BATCH; s++) {
            for (int o = 0; o < outputs; o++) {
                float error =
                    last->y[s * outputs + o] - sinf(x[s * inputs + o] + x[s * inputs + 2 * o]);
                last->dy[s * outputs + o] = error / BATCH;
                loss += error * error;
            }
        }
        for (int l = LAYERS - 1; l >= 0; l--) {
            backward(&net[l], l ? net[l - 1].y : x, l ? net[l - 1].dy : NULL);
            descend(&net[l], 0.02f);
        }
        if (step % 20 == 0 || step == steps)
            printf("step %4d  loss %.17g\n", step, loss / BATCH);
    }
    return 0;
}
