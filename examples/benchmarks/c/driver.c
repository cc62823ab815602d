// Serves one eval to the benchmark over stdin and stdout, in native 64-bit words.
//
// First comes the number of input arrays, then each as a length and its numbers. A request is a function (0 for the
// primal, 1 for the derivative), a question and a number of calls. The reply is an array.
#include "eval.h"
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { SECONDS, OUTPUT, PEAK_BYTES };

// The linker's --wrap sends every allocation here.
static long counting, held, peak;
void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t), __real_free(void *);
static void *count(void *block, long sign) {
    if (counting && (held += sign * (long)malloc_usable_size(block)) > peak) peak = held;
    return block;
}
void *__wrap_malloc(size_t size) { return count(__real_malloc(size), 1); }
void *__wrap_calloc(size_t n, size_t size) { return count(__real_calloc(n, size), 1); }
void *__wrap_realloc(void *block, size_t size) { return count(__real_realloc(count(block, -1), size), 1); }
void __wrap_free(void *block) { __real_free(count(block, -1)); }

static uint64_t word(void) {
    uint64_t word;
    if (fread(&word, sizeof word, 1, stdin) != 1) exit(0);
    return word;
}

static void reply(const double *numbers, uint64_t len) {
    fwrite(&len, sizeof len, 1, stdout);
    fwrite(numbers, sizeof *numbers, len, stdout);
    fflush(stdout);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

int main(void) {
    size_t arrays = word(), lens[2];
    Array *inputs = malloc(arrays * sizeof *inputs);
    for (Array *input = inputs; input < inputs + arrays; input++) {
        input->len = word();
        input->at = malloc(input->len * sizeof(double));
        if (fread(input->at, sizeof(double), input->len, stdin) != input->len) return 1;
    }
    prepare(inputs, &lens[0], &lens[1]);
    double *out = malloc((lens[0] + lens[1]) * sizeof *out);
    for (;;) {
        uint64_t function = word(), question = word(), calls = word();
        counting = question == PEAK_BYTES;
        double start = now();
        while (calls--) (function ? derivative : primal)(out);
        double answer = question == SECONDS ? now() - start : peak;
        question == OUTPUT ? reply(out, lens[function]) : reply(&answer, 1);
    }
}
