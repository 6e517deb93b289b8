/* Vectors and polynomials over BLS12-381's scalar field. A scalar is a plain integer below r, in 32
 * little-endian bytes aligned to 8. A polynomial is its coefficients, lowest first. */
#ifndef ACC_SCALARS_H
#define ACC_SCALARS_H

#include "runtime.h"

#define ACC_MAX_DEGREE 268435456

typedef enum { ACC_ADD, ACC_SUBTRACT, ACC_MULTIPLY } acc_operation;

/* out[i] = a[i] (operation) b[i / repeat], with repeat >= 1. */
void acc_scalars_apply(void *out, acc_operation operation, const void *a, const void *b, size_t repeat,
                       size_t n);

/* out = the sum or the product of the values, for ACC_ADD or ACC_MULTIPLY. */
void acc_scalars_fold(void *out, acc_operation operation, const void *values, size_t n);

/* out[i] = numerator / values[i]. If any value is 0, so is every output. */
void acc_scalars_divide(void *out, const void *numerator, const void *values, size_t n);

/* out[i] = the product of the first i values, for i <= n. */
void acc_scalars_running_products(void *out, const void *values, size_t n);

/* out[i] = f(points[i]), where f has len coefficients. */
void acc_polynomial_evaluate(void *out, const void *f, size_t len, const void *points, size_t n);

/* Divides f, of n >= 1 coefficients, by X - z: out[0] = f(z), and the n - 1 after it are the quotient. */
void acc_polynomial_divide_linear(void *out, const void *f, const void *z, size_t n);

/* For each of n lists of `degree` values y, the degree + 1 coefficients of the product of X + y. */
ACC_MUST_USE acc_status acc_polynomials_from_roots(void *out, const void *values, size_t degree, size_t n);

/* The a_len + b_len - 1 coefficients of a * b. Each length is from 1 to ACC_MAX_DEGREE. */
ACC_MUST_USE acc_status acc_polynomial_multiply(void *out, const void *a, size_t a_len, const void *b,
                                                size_t b_len);

#endif
