#include "eval.h"

static Array params, x;
static long d, k, m;
static double prior_scale, constant;

static double squared_norm(const double *restrict x, long n) {
    double sum = 0;
    for (long i = 0; i < n; i++) sum += x[i] * x[i];
    return sum;
}

static double log_posterior(const double *restrict params, const double *restrict x, long d, long k, long n) {
    long triangle = d * (d - 1) / 2;
    const double *alpha = params, *mu = alpha + k, *q = mu + k * d, *l = q + k * d;
    double *diagonals = malloc(k * d * sizeof(double)), *log_determinants = malloc(k * sizeof(double));
    double *centred = malloc(d * sizeof(double)), *whitened = malloc(d * sizeof(double));
    double *terms = malloc(k * sizeof(double)), total = 0;
    for (long c = 0; c < k; c++) {
        double sum = 0;
        for (long j = 0; j < d; j++) sum += q[c * d + j], diagonals[c * d + j] = exp(q[c * d + j]);
        log_determinants[c] = sum;
        total += m * sum;
    }
    for (long i = 0; i < n; i++) {
        for (long c = 0; c < k; c++) {
            for (long j = 0; j < d; j++) centred[j] = x[i * d + j] - mu[c * d + j];
            for (long j = 0; j < d; j++) whitened[j] = diagonals[c * d + j] * centred[j];
            for (long j = 0; j < d; j++) {
                const double *column = l + c * triangle + j * (2 * d - j - 1) / 2;
                for (long r = j + 1; r < d; r++) whitened[r] += column[r - j - 1] * centred[j];
            }
            terms[c] = alpha[c] + log_determinants[c] - 0.5 * squared_norm(whitened, d);
        }
        total += log_sum_exp(terms, k);
    }
    total -= n * log_sum_exp(alpha, k);
    total -= 0.5 * prior_scale * prior_scale * (squared_norm(diagonals, k * d) + squared_norm(l, k * triangle));
    free(diagonals), free(log_determinants), free(centred), free(whitened), free(terms);
    return total;
}

void prepare(const Array *inputs, size_t *primal_len, size_t *derivative_len) {
    params = inputs[0], x = inputs[1];
    d = inputs[2].at[0], k = inputs[2].at[1], m = inputs[2].at[2], prior_scale = inputs[2].at[3];
    double freedom = d + m + 1, log_multigamma = 0.25 * d * (d - 1) * log(M_PI);
    for (long j = 0; j < d; j++) log_multigamma += lgamma(0.5 * (freedom - j));
    constant = k * (freedom * d * log(prior_scale / M_SQRT2) - log_multigamma) - 0.5 * x.len * log(2 * M_PI);
    *primal_len = 1, *derivative_len = params.len;
}

void primal(double *out) { *out = log_posterior(params.at, x.at, d, k, x.len / d) + constant; }

void derivative(double *out) {
    memset(out, 0, params.len * sizeof *out);
    __enzyme_autodiff(log_posterior, enzyme_dup, params.at, out, enzyme_const, x.at, d, k, x.len / d);
}
