/* blst multiplies in Montgomery form: one factor in that form and one plain give a plain product. */
#include "scalars.h"
#include "arena.h"
#include "kernel.h"
#include "words.h"

static const blst_fr ZERO = {{0}}, ONE = {{1}};

static blst_fr as_factor(const blst_fr *plain) {
    blst_fr factor;
    blst_fr_to(&factor, plain);
    return factor;
}

void acc_scalars_apply(void *out, acc_operation operation, const void *a, const void *b, size_t repeat,
                       size_t n) {
    void (*const apply)(blst_fr *, const blst_fr *, const blst_fr *) = operation == ACC_ADD ? blst_fr_add
                                                                       : operation == ACC_SUBTRACT
                                                                           ? blst_fr_sub
                                                                           : blst_fr_mul;
    const blst_fr *right = b;
    for (size_t i = 0; i < n; right++) {
        const blst_fr operand = operation == ACC_MULTIPLY ? as_factor(right) : *right;
        for (const size_t end = min_size(n, i + repeat); i < end; i++)
            apply((blst_fr *)out + i, (const blst_fr *)a + i, &operand);
    }
}

void acc_scalars_fold(void *out, acc_operation operation, const void *values, size_t n) {
    *(blst_fr *)out = operation == ACC_ADD ? ZERO : ONE;
    for (size_t i = 0; i < n; i++) acc_scalars_apply(out, operation, out, (const blst_fr *)values + i, 1, 1);
}

/* Montgomery's trick. Taking the values as they are scales each by 1/R, which the numerator then undoes. */
void acc_scalars_divide(void *out, const void *numerator, const void *values, size_t n) {
    const blst_fr *divisors = values;
    blst_fr *quotients = out, running = as_factor(&ONE);
    for (size_t i = 0; i < n; i++) {
        quotients[i] = running;
        blst_fr_mul(&running, &running, divisors + i);
    }
    blst_fr_inverse(&running, &running);
    blst_fr_mul(&running, &running, numerator);
    blst_fr_from(&running, &running);
    for (size_t i = n; i-- > 0;) {
        blst_fr_mul(quotients + i, quotients + i, &running);
        blst_fr_mul(&running, &running, divisors + i);
    }
}

void acc_scalars_running_products(void *out, const void *values, size_t n) {
    blst_fr *products = out;
    products[0] = ONE;
    for (size_t i = 0; i < n; i++) {
        const blst_fr factor = as_factor((const blst_fr *)values + i);
        blst_fr_mul(products + i + 1, products + i, &factor);
    }
}

static void horner_step(blst_fr *value, const blst_fr *factor, const blst_fr *coefficient) {
    blst_fr_mul(value, value, factor);
    blst_fr_add(value, value, coefficient);
}

void acc_polynomial_evaluate(void *out, const void *f, size_t len, const void *points, size_t n) {
    for (size_t i = 0; i < n; i++) {
        const blst_fr factor = as_factor((const blst_fr *)points + i);
        blst_fr value = ZERO;
        for (size_t j = len; j-- > 0;) horner_step(&value, &factor, (const blst_fr *)f + j);
        ((blst_fr *)out)[i] = value;
    }
}

void acc_polynomial_divide_linear(void *out, const void *f, const void *z, size_t n) {
    const blst_fr factor = as_factor(z);
    blst_fr running = ZERO;
    for (size_t i = n; i-- > 0;) {
        horner_step(&running, &factor, (const blst_fr *)f + i);
        ((blst_fr *)out)[i] = running;
    }
}

acc_status acc_polynomials_from_roots(void *out, const void *values, size_t degree, size_t n) {
    return degree > ACC_MAX_DEGREE ? ACC_ERR_RANGE : acc_current_kernel()->from_roots(out, values, degree, n);
}

acc_status acc_polynomial_multiply(void *out, const void *a, size_t a_len, const void *b, size_t b_len) {
    if (a_len - 1 >= ACC_MAX_DEGREE || b_len - 1 >= ACC_MAX_DEGREE) return ACC_ERR_RANGE;
    /* Letting the leading coefficient wrap around halves the transform when the degree is a power of two. */
    const size_t degree = a_len + b_len - 2;
    size_t size = 64;
    while (size < max_size(degree, max_size(a_len, b_len))) size *= 2;
    acc_arena arena = {0};
    blst_fr *cyclic = TAKE(&arena, blst_fr, size), *product = out;
    const acc_status status =
        cyclic ? acc_current_kernel()->convolve(cyclic, size, a, a_len, b, b_len) : ACC_ERR_MEMORY;
    if (status == ACC_OK) {
        memcpy(product, cyclic, degree * sizeof *cyclic);
        acc_scalars_apply(product + degree, ACC_MULTIPLY, (const blst_fr *)a + a_len - 1,
                          (const blst_fr *)b + b_len - 1, 1, 1);
        if (degree == size) blst_fr_sub(product, product, product + degree);
    }
    return acc_arena_close(&arena, status);
}
