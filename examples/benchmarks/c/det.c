#include "eval.h"

static Array matrix;
static long n, *next;

static double minor(const double *restrict matrix, long n, long row, long *restrict next) {
    long previous = n, column = next[n];
    if (row + 1 == n) return matrix[row * n + column];
    double sum = 0, sign = 1;
    for (; column != n; previous = column, column = next[column], sign = -sign) {
        next[previous] = next[column];
        sum += sign * matrix[row * n + column] * minor(matrix, n, row + 1, next);
        next[previous] = column;
    }
    return sum;
}

void prepare(const Array *inputs, size_t *primal_len, size_t *derivative_len) {
    matrix = inputs[0], n = inputs[1].at[0], next = malloc((n + 1) * sizeof *next);
    *primal_len = 1, *derivative_len = matrix.len;
}

static long *all_columns(void) {
    for (long column = 0; column <= n; column++) next[column] = (column + 1) % (n + 1);
    return next;
}

void primal(double *out) { *out = minor(matrix.at, n, 0, all_columns()); }

void derivative(double *out) {
    memset(out, 0, matrix.len * sizeof *out);
    long *columns = all_columns();
    __enzyme_autodiff(minor, enzyme_dup, matrix.at, out, n, 0L, enzyme_const, columns);
}
