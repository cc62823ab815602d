#include "eval.h"

static Array x;
static long steps;

static void slope(const double *restrict x, const double *restrict y, double *restrict out, long n) {
    out[0] = x[0];
    for (long i = 1; i < n; i++) out[i] = x[i] * y[i - 1];
}

static void step_along(const double *restrict y, double h, const double *restrict slope, double *restrict out, long n) {
    for (long i = 0; i < n; i++) out[i] = y[i] + h * slope[i];
}

static void solve(const double *restrict x, double *restrict y, long n, long steps) {
    size_t size = n * sizeof(double);
    double h = 2.0 / steps, *trial = malloc(size);
    double *k1 = malloc(size), *k2 = malloc(size), *k3 = malloc(size), *k4 = malloc(size);
    for (long i = 0; i < n; i++) y[i] = 0;
    for (long step = 0; step < steps; step++) {
        slope(x, y, k1, n), step_along(y, h / 2, k1, trial, n);
        slope(x, trial, k2, n), step_along(y, h / 2, k2, trial, n);
        slope(x, trial, k3, n), step_along(y, h, k3, trial, n);
        slope(x, trial, k4, n);
        for (long i = 0; i < n; i++) y[i] += h / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    }
    free(trial), free(k1), free(k2), free(k3), free(k4);
}

void prepare(const Array *inputs, size_t *primal_len, size_t *derivative_len) {
    x = inputs[0], steps = inputs[1].at[0];
    *primal_len = *derivative_len = x.len;
}

void primal(double *out) { solve(x.at, out, x.len, steps); }

void derivative(double *out) {
    double *y = malloc(x.len * sizeof(double)), *seed = calloc(x.len, sizeof(double));
    seed[x.len - 1] = 1;
    memset(out, 0, x.len * sizeof *out);
    // y is also the solver's state, so enzyme_dupnoneed would give a wrong gradient.
    __enzyme_autodiff(solve, enzyme_dup, x.at, out, enzyme_dup, y, seed, x.len, steps);
    free(y), free(seed);
}
