#include "eval.h"

static Array centroids, points;
static long d, k, n;

static double cost(const double *restrict centroids, const double *restrict points, long d, long k, long n) {
    double total = 0;
    for (long i = 0; i < n; i++) {
        double nearest = INFINITY;
        for (long c = 0; c < k; c++) {
            double distance = 0;
            for (long j = 0; j < d; j++) {
                double offset = points[i * d + j] - centroids[c * d + j];
                distance += offset * offset;
            }
            nearest = distance < nearest ? distance : nearest;
        }
        total += nearest;
    }
    return total;
}

static void add_gradient(const double *restrict centroids, double *restrict out, const double *restrict points,
                         long d, long k, long n) {
    __enzyme_autodiff(cost, enzyme_dup, centroids, out, enzyme_const, points, d, k, n);
}

void prepare(const Array *inputs, size_t *primal_len, size_t *derivative_len) {
    centroids = inputs[0], points = inputs[1], d = inputs[2].at[0], k = centroids.len / d, n = points.len / d;
    *primal_len = 1, *derivative_len = centroids.len;
}

void primal(double *out) { *out = cost(centroids.at, points.at, d, k, n); }

void derivative(double *out) {
    size_t len = centroids.len;
    double *ones = malloc(len * sizeof(double)), *diagonal = calloc(len, sizeof(double));
    for (size_t i = 0; i < len; i++) ones[i] = 1, out[i] = 0;
    __enzyme_fwddiff(add_gradient, enzyme_dup, centroids.at, ones, enzyme_dup, out, diagonal,
                     enzyme_const, points.at, d, k, n);
    for (size_t i = 0; i < len; i++) out[i] /= diagonal[i];
    free(ones), free(diagonal);
}
