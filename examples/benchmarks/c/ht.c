#include "eval.h"

// Of the batch widths 1, 4, 7, 14 and 28, Enzyme is fastest at 4.
enum { POSE = 26, LANES = 28, WIDTH = 4 };

static Array pose, us, base_relatives, inverse_base_absolutes, base_positions, weights, points;
static long *parents, *triangles, *correspondences, is_mirrored;

static inline void compose(const double *restrict a, const double *restrict b, double *restrict product) {
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            const double *row = a + 4 * i;
            product[4 * i + j] = row[0] * b[j] + row[1] * b[4 + j] + row[2] * b[8 + j] + row[3] * b[12 + j];
        }
}

static inline double apply_row(const double *restrict row, const double *restrict p) {
    return row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3] * p[3];
}

static void bone_transforms(const double *restrict pose, const double *restrict at_rest,
                            const double *restrict to_bone, long bones, double *restrict out) {
    double *absolutes = malloc(16 * bones * sizeof(double));
    for (long bone = 0; bone < bones; bone++) {
        long finger = (bone - 1) / 4, link = (bone - 1) % 4;
        double flexion = 0, abduction = 0, relative[16];
        if (finger < 5 && link > 0) flexion = pose[4 * finger + 6 + (link == 1 ? 0 : link)];
        if (finger < 5 && link == 1) abduction = pose[4 * finger + 7];
        double sx = sin(flexion), cx = cos(flexion), sz = sin(abduction), cz = cos(abduction);
        double joint[16] = {cz, -sz * cx, sz * sx, 0, sz, cz * cx, -cz * sx, 0, 0, sx, cx, 0, 0, 0, 0, 1};
        compose(at_rest + 16 * bone, joint, relative);
        if (parents[bone] < 0)
            for (int i = 0; i < 16; i++) absolutes[16 * bone + i] = relative[i];
        else
            compose(absolutes + 16 * parents[bone], relative, absolutes + 16 * bone);
        compose(absolutes + 16 * bone, to_bone + 16 * bone, out + 16 * bone);
    }
    free(absolutes);
}

static void residuals(const double *restrict pose, const double *restrict us, const double *restrict at_rest,
                      const double *restrict to_bone, const double *restrict positions, const double *restrict pulls,
                      const double *restrict seen, double *restrict out) {
    long bones = base_relatives.len / 16, count = base_positions.len / 4;
    double *transforms = malloc(16 * bones * sizeof(double)), *vertices = malloc(3 * count * sizeof(double));
    bone_transforms(pose, at_rest, to_bone, bones, transforms);
    double angle = sqrt(pose[0] * pose[0] + pose[1] * pose[1] + pose[2] * pose[2]), x = 0, y = 0, z = 0, s = 0, c = 1;
    if (angle >= 1e-4) x = pose[0] / angle, y = pose[1] / angle, z = pose[2] / angle, s = sin(angle), c = cos(angle);
    double t = 1 - c, placement[12] = {
        x * x * t + c, x * y * t - z * s, x * z * t + y * s, pose[3],
        x * y * t + z * s, y * y * t + c, y * z * t - x * s, pose[4],
        x * z * t - y * s, y * z * t + x * s, z * z * t + c, pose[5],
    };
    for (long v = 0; v < count; v++) {
        double blended[4] = {0, 0, 0, 1};
        for (long bone = 0; bone < bones; bone++)
            for (int i = 0; i < 3; i++)
                blended[i] += pulls[v * bones + bone] * apply_row(transforms + 16 * bone + 4 * i, positions + 4 * v);
        if (is_mirrored) blended[0] = -blended[0];
        for (int i = 0; i < 3; i++) vertices[3 * v + i] = apply_row(placement + 4 * i, blended);
    }
    for (size_t i = 0; i < points.len / 3; i++) {
        const long *corner = triangles + 3 * correspondences[i];
        double u = us[2 * i], v = us[2 * i + 1];
        for (int j = 0; j < 3; j++)
            out[3 * i + j] = seen[3 * i + j] - (u * vertices[3 * corner[0] + j] + v * vertices[3 * corner[1] + j] +
                                                (1 - u - v) * vertices[3 * corner[2] + j]);
    }
    free(transforms), free(vertices);
}

void prepare(const Array *inputs, size_t *primal_len, size_t *derivative_len) {
    pose = inputs[0], us = inputs[1], base_relatives = inputs[2], inverse_base_absolutes = inputs[3];
    base_positions = inputs[4], weights = inputs[5], points = inputs[6];
    parents = integers(inputs[7]), triangles = integers(inputs[8]), correspondences = integers(inputs[9]);
    is_mirrored = inputs[10].at[0];
    *primal_len = points.len, *derivative_len = LANES * points.len;
}

void primal(double *out) {
    residuals(pose.at, us.at, base_relatives.at, inverse_base_absolutes.at, base_positions.at, weights.at, points.at, out);
}

void derivative(double *out) {
    size_t rows = points.len;
    double d_pose[LANES][POSE] = {0}, *d_us = calloc(LANES * us.len, sizeof(double));
    double *values = malloc(rows * sizeof(double)), *by_lane = malloc(LANES * rows * sizeof(double));
    for (int i = 0; i < POSE; i++) d_pose[2 + i][i] = 1;
    for (size_t i = 0; i < us.len; i++) d_us[i % 2 * us.len + i] = 1;
    for (int lane = 0; lane < LANES; lane += WIDTH)
        __enzyme_fwddiff(residuals, enzyme_width, WIDTH, enzyme_dupv, sizeof *d_pose, pose.at, d_pose[lane],
                         enzyme_dupv, us.len * sizeof(double), us.at, d_us + lane * us.len,
                         enzyme_const, base_relatives.at, enzyme_const, inverse_base_absolutes.at,
                         enzyme_const, base_positions.at, enzyme_const, weights.at, enzyme_const, points.at,
                         enzyme_dupnoneedv, rows * sizeof(double), values, by_lane + lane * rows);
    for (size_t row = 0; row < rows; row++)
        for (int lane = 0; lane < LANES; lane++) out[row * LANES + lane] = by_lane[lane * rows + row];
    free(d_us), free(values), free(by_lane);
}
