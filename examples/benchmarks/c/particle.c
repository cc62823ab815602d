#include "descent.h"

static double potential(double x, double y, double upper, double lower) {
    return 1 / sqrt(squared_norm((Pair){x - 10, y - upper})) + 1 / sqrt(squared_norm((Pair){x - 10, y - lower}));
}

INLINE double miss(double w, int reverse) {
    Pair p = {0, 8}, v = {0.75, 0};
    for (;;) {
        Pair field = reverse ? REVERSE(potential, p, 10 - w, 0.0) : FORWARD(potential, p, 10 - w, 0.0);
        p.x += 0.1 * v.x, p.y += 0.1 * v.y;
        if (p.y <= 0) break;
        v.x -= 0.1 * field.x, v.y -= 0.1 * field.y;
    }
    double landing = p.x - v.x * p.y / v.y;
    return landing * landing;
}

static double miss_f(double w) { return miss(w, 0); }
static double miss_r(double w) { return miss(w, 1); }

static double objective(Pair unused, Pair w) { return inner_reverse ? miss_r(w.x) : miss_f(w.x); }

static Pair slope(Pair unused, Pair w) {
    if (outer_reverse)
        return (Pair){inner_reverse ? __enzyme_autodiff_scalar(miss_r, w.x) : __enzyme_autodiff_scalar(miss_f, w.x)};
    return (Pair){inner_reverse ? __enzyme_fwddiff_scalar(miss_r, w.x, 1.0) : __enzyme_fwddiff_scalar(miss_f, w.x, 1.0)};
}

void prepare(const Array *inputs, size_t *primal_len, size_t *derivative_len) {
    outer_reverse = inputs[0].at[0], inner_reverse = inputs[0].at[1], start.x = inputs[1].at[0];
    *primal_len = 0, *derivative_len = 1;
}

void derivative(double *out) { *out = argmin(objective, slope, start, start).x; }
