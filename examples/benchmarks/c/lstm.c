#include "eval.h"

static Array layers, extra, state, sequence;

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }

static void advance(const double *restrict weight, double *restrict hidden, double *restrict cell,
                    double *restrict signal, long b) {
    const double *bias = weight + 4 * b;
    for (long i = 0; i < b; i++) {
        double forget = sigmoid(signal[i] * weight[i] + bias[i]);
        double admit = sigmoid(hidden[i] * weight[b + i] + bias[b + i]);
        double emit = sigmoid(signal[i] * weight[2 * b + i] + bias[2 * b + i]);
        double change = tanh(hidden[i] * weight[3 * b + i] + bias[3 * b + i]);
        cell[i] = cell[i] * forget + admit * change;
        signal[i] = hidden[i] = emit * tanh(cell[i]);
    }
}

static double loss(const double *restrict layers, const double *restrict extra, const double *restrict initial_state,
                   const double *restrict sequence, long b, long depth, long steps) {
    double *state = malloc(2 * depth * b * sizeof(double)), *signal = malloc(b * sizeof(double)), total = 0;
    for (long i = 0; i < 2 * depth * b; i++) state[i] = initial_state[i];
    for (long t = 0; t < steps; t++) {
        for (long i = 0; i < b; i++) signal[i] = sequence[t * b + i] * extra[i];
        for (long j = 0; j < depth; j++) advance(layers + 8 * b * j, state + 2 * b * j, state + 2 * b * j + b, signal, b);
        double sum = 2;
        for (long i = 0; i < b; i++) sum += exp(signal[i] = signal[i] * extra[b + i] + extra[2 * b + i]);
        double normaliser = log(sum);
        for (long i = 0; i < b; i++) total += sequence[(t + 1) * b + i] * (signal[i] - normaliser);
    }
    free(state), free(signal);
    return -total / (steps * b);
}

static long b, depth, steps;

void prepare(const Array *inputs, size_t *primal_len, size_t *derivative_len) {
    layers = inputs[0], extra = inputs[1], state = inputs[2], sequence = inputs[3];
    b = extra.len / 3, depth = state.len / (2 * b), steps = sequence.len / b - 1;
    *primal_len = 1, *derivative_len = layers.len + extra.len;
}

void primal(double *out) { *out = loss(layers.at, extra.at, state.at, sequence.at, b, depth, steps); }

void derivative(double *out) {
    memset(out, 0, (layers.len + extra.len) * sizeof *out);
    __enzyme_autodiff(loss, enzyme_dup, layers.at, out, enzyme_dup, extra.at, out + layers.len,
                      enzyme_const, state.at, enzyme_const, sequence.at, b, depth, steps);
}
