#include "eval.h"

static Array coefficients;
static long n;

static double misfit(const double *restrict coefficients, long m, long n) {
    double total = 0;
    for (long i = 0; i < n; i++) {
        double t = -1 + 2.0 * i / (n - 1), sum = 0, power = 1;
        for (long j = 0; j < m; j++) sum += coefficients[j] * power, power *= t;
        double error = (t > 0) - (t < 0) - sum;
        total += error * error;
    }
    return 0.5 * total;
}

void prepare(const Array *inputs, size_t *primal_len, size_t *derivative_len) {
    coefficients = inputs[0], n = inputs[1].at[0];
    *primal_len = 1, *derivative_len = coefficients.len;
}

void primal(double *out) { *out = misfit(coefficients.at, coefficients.len, n); }

void derivative(double *out) {
    memset(out, 0, coefficients.len * sizeof *out);
    __enzyme_autodiff(misfit, enzyme_dup, coefficients.at, out, coefficients.len, n);
}
