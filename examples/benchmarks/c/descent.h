// The gradient descent of particle and saddle, in up to two dimensions.
#include "eval.h"

#define INLINE static inline __attribute__((always_inline))

typedef struct {
    double x, y;
} Pair;

Pair __enzyme_autodiff_pair(void *, ...), __enzyme_fwddiff_pair(void *, ...);

INLINE double squared_norm(Pair p) { return p.x * p.x + p.y * p.y; }

// Minimises f(fixed, p) over p.
INLINE Pair argmin(double f(Pair, Pair), Pair gradient(Pair, Pair), Pair fixed, Pair p) {
    double value = f(fixed, p), rate = 1e-5;
    Pair slope = gradient(fixed, p);
    for (int good_steps = 0; sqrt(squared_norm(slope)) > 1e-5;) {
        if (good_steps == 10) rate *= 2, good_steps = 0;
        Pair next = {p.x - rate * slope.x, p.y - rate * slope.y};
        if (sqrt(squared_norm((Pair){p.x - next.x, p.y - next.y})) <= 1e-5) break;
        double next_value = f(fixed, next);
        if (next_value < value)
            p = next, value = next_value, slope = gradient(fixed, p), good_steps++;
        else
            rate /= 2, good_steps = 0;
    }
    return p;
}

// The gradient of f(x, y, a, b) by x and y, forward in a batch of two or in reverse.
#define FORWARD(f, p, a, b) \
    __enzyme_fwddiff_pair(f, enzyme_width, 2, enzyme_dup, p.x, 1.0, 0.0, enzyme_dup, p.y, 0.0, 1.0, \
                          enzyme_const, a, enzyme_const, b)
#define REVERSE(f, p, a, b) __enzyme_autodiff_pair(f, p.x, p.y, enzyme_const, a, enzyme_const, b)

static Pair start;
static int outer_reverse, inner_reverse;

// Neither eval has a primal of its own.
void primal(double *out) {}
