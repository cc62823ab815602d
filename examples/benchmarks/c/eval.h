// What each eval provides to driver.c, and Enzyme's interface.
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t len;
    double *at;
} Array;

// Keeps the inputs, and gives the lengths of the two outputs.
void prepare(const Array *inputs, size_t *primal_len, size_t *derivative_len);
void primal(double *out);
void derivative(double *out);

extern int enzyme_const, enzyme_dup, enzyme_dupv, enzyme_dupnoneed, enzyme_dupnoneedv, enzyme_width;
void __enzyme_autodiff(void *, ...);
void __enzyme_fwddiff(void *, ...);
double __enzyme_fwddiff_scalar(void *, ...);
double __enzyme_autodiff_scalar(void *, ...);

static inline double log_sum_exp(const double *restrict x, long n) {
    double largest = x[0], sum = 0;
    for (long i = 1; i < n; i++) largest = x[i] > largest ? x[i] : largest;
    for (long i = 0; i < n; i++) sum += exp(x[i] - largest);
    return largest + log(sum);
}

static inline long *integers(Array array) {
    long *whole = malloc(array.len * sizeof *whole);
    for (size_t i = 0; i < array.len; i++) whole[i] = array.at[i];
    return whole;
}
