#include "eval.h"

static Array cameras, points, weights, features;
static long *seen;
unsigned *row_offsets, *columns;

static inline __attribute__((always_inline)) void reprojection_error(const double *restrict camera,
        const double *restrict point, const double *restrict weight, const double *restrict feature,
        double *restrict error) {
    const double *r = camera;
    double v[3] = {point[0] - camera[3], point[1] - camera[4], point[2] - camera[5]}, y[3];
    double across[3] = {r[1] * v[2] - r[2] * v[1], r[2] * v[0] - r[0] * v[2], r[0] * v[1] - r[1] * v[0]};
    double angle_squared = r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
    if (angle_squared == 0) {
        for (int i = 0; i < 3; i++) y[i] = v[i] + across[i];
    } else {
        double angle = sqrt(angle_squared), s = sin(angle), c = cos(angle), inverse = 1 / angle;
        double along = (r[0] * v[0] + r[1] * v[1] + r[2] * v[2]) * inverse * (1 - c);
        for (int i = 0; i < 3; i++) y[i] = v[i] * c + across[i] * inverse * s + r[i] * inverse * along;
    }
    double z[2] = {y[0] / y[2], y[1] / y[2]}, radius_squared = z[0] * z[0] + z[1] * z[1];
    double scale = camera[6] * (1 + camera[9] * radius_squared + camera[10] * radius_squared * radius_squared);
    for (int i = 0; i < 2; i++) error[i] = *weight * (z[i] * scale + camera[7 + i] - feature[i]);
}

static double weight_error(double weight) { return 1 - weight * weight; }

void prepare(const Array *inputs, size_t *primal_len, size_t *derivative_len) {
    cameras = inputs[0], points = inputs[1], weights = inputs[2], features = inputs[3], seen = integers(inputs[4]);
    *primal_len = 3 * weights.len, *derivative_len = 31 * weights.len;
    row_offsets = calloc(*primal_len + 1, sizeof(unsigned)), columns = calloc(*derivative_len, sizeof(unsigned));
}

void primal(double *out) {
    long p = weights.len;
    for (long i = 0; i < p; i++)
        reprojection_error(cameras.at + 11 * seen[2 * i], points.at + 3 * seen[2 * i + 1], weights.at + i,
                           features.at + 2 * i, out + 2 * i);
    for (long i = 0; i < p; i++) out[2 * p + i] = weight_error(weights.at[i]);
}

void derivative(double *out) {
    long p = weights.len, first_point = cameras.len, first_weight = first_point + points.len;
    for (long i = 0; i < p; i++) {
        long camera = 11 * seen[2 * i], point = 3 * seen[2 * i + 1];
        double u[15] = {0}, v[15] = {0}, error[2], seed_u[2] = {1, 0}, seed_v[2] = {0, 1};
        __enzyme_autodiff(reprojection_error, enzyme_width, 2, enzyme_dup, cameras.at + camera, u, v,
                          enzyme_dup, points.at + point, u + 11, v + 11, enzyme_dup, weights.at + i, u + 14, v + 14,
                          enzyme_const, features.at + 2 * i, enzyme_dupnoneed, error, seed_u, seed_v);
        memcpy(out + 30 * i, u, sizeof u), memcpy(out + 30 * i + 15, v, sizeof v);
        for (long row = 2 * i; row < 2 * i + 2; row++) {
            for (int j = 0; j < 11; j++) columns[15 * row + j] = camera + j;
            for (int j = 0; j < 3; j++) columns[15 * row + 11 + j] = first_point + point + j;
            columns[15 * row + 14] = first_weight + i;
            row_offsets[row + 1] = 15 * (row + 1);
        }
    }
    for (long i = 0; i < p; i++) {
        out[30 * p + i] = __enzyme_autodiff_scalar(weight_error, weights.at[i]);
        columns[30 * p + i] = first_weight + i;
        row_offsets[2 * p + i + 1] = 30 * p + i + 1;
    }
}
