#include "eval.h"

static Array x;

void prepare(const Array *inputs, size_t *primal_len, size_t *derivative_len) {
    x = inputs[0];
    *primal_len = 1, *derivative_len = x.len;
}

void primal(double *out) { *out = log_sum_exp(x.at, x.len); }

void derivative(double *out) {
    memset(out, 0, x.len * sizeof *out);
    __enzyme_autodiff(log_sum_exp, enzyme_dup, x.at, out, x.len);
}
