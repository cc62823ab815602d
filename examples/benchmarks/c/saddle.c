#include "descent.h"

INLINE double payoff(Pair x, Pair y) { return squared_norm(x) - squared_norm(y); }

static double regret_of(double y0, double y1, double x0, double x1) { return -payoff((Pair){x0, x1}, (Pair){y0, y1}); }
INLINE double regret(Pair x, Pair y) { return -payoff(x, y); }
INLINE Pair regret_forward(Pair x, Pair y) { return FORWARD(regret_of, y, x.x, x.y); }
INLINE Pair regret_reverse(Pair x, Pair y) { return REVERSE(regret_of, y, x.x, x.y); }

INLINE Pair best_reply(Pair x, Pair start, int reverse) {
    return reverse ? argmin(regret, regret_reverse, x, start) : argmin(regret, regret_forward, x, start);
}

static double worst_case_f(double x0, double x1, double start0, double start1) {
    return payoff((Pair){x0, x1}, best_reply((Pair){x0, x1}, (Pair){start0, start1}, 0));
}

static double worst_case_r(double x0, double x1, double start0, double start1) {
    return payoff((Pair){x0, x1}, best_reply((Pair){x0, x1}, (Pair){start0, start1}, 1));
}

static double worst_case(Pair start, Pair x) {
    return (inner_reverse ? worst_case_r : worst_case_f)(x.x, x.y, start.x, start.y);
}

static Pair slope(Pair start, Pair x) {
    if (outer_reverse)
        return inner_reverse ? REVERSE(worst_case_r, x, start.x, start.y) : REVERSE(worst_case_f, x, start.x, start.y);
    return inner_reverse ? FORWARD(worst_case_r, x, start.x, start.y) : FORWARD(worst_case_f, x, start.x, start.y);
}

void prepare(const Array *inputs, size_t *primal_len, size_t *derivative_len) {
    outer_reverse = inputs[0].at[0], inner_reverse = inputs[0].at[1], start = (Pair){inputs[1].at[0], inputs[1].at[1]};
    *primal_len = 0, *derivative_len = 4;
}

void derivative(double *out) {
    Pair x = argmin(worst_case, slope, start, start), y = best_reply(x, start, inner_reverse);
    out[0] = x.x, out[1] = x.y, out[2] = y.x, out[3] = y.y;
}
