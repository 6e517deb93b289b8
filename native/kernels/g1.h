/* G1 in affine coordinates. An affine addition needs an inversion, but a batch of independent ones shares
 * a single inversion and costs six products each. Every G1 kernel is arranged to make such batches. */
#ifndef ACC_G1_H
#define ACC_G1_H

#define FIELD_FP
#include "../arena.h"
#include "../curve.h"
#include "field.h"

enum { BATCH = FIELD_LANES > 1 ? 1024 : 512, BATCH_VECTORS = BATCH / FIELD_LANES };

/* The identity has a blank y, which no point of the curve has. */
typedef struct {
    fe x, y;
} point;

typedef struct {
    fev x, y;
} pointv;

/* A pointer to a point, with its sign in the lowest bit. */
typedef uintptr_t term;

static inline term term_of(const point *p, bool negative) {
    return (uintptr_t)p | negative;
}

static inline const point *point_of(term t) {
    return (const point *)(t & ~(uintptr_t)1);
}

#define import_points KERNEL(import_points)
#define export_vectors KERNEL(export_vectors)
#define export_points KERNEL(export_points)
#define add_vectors KERNEL(add_vectors)
#define take_adder KERNEL(take_adder)
#define adder_push KERNEL(adder_push)
#define adder_flush KERNEL(adder_flush)
#define sum_lists KERNEL(sum_lists)

/* out[i * stride] = points[i], or with `twisted` its image z^2 * points[i] under the endomorphism. */
void import_points(point *out, size_t stride, const blst_p1_affine *points, bool twisted, size_t n);
void export_points(blst_p1_affine *out, const point *points, size_t stride, size_t n);
void export_vectors(blst_p1_affine *out, const pointv *vectors, size_t n);

/* a[i] += b[i] for count <= BATCH_VECTORS vectors, none holding the identity; b = NULL doubles. Constant
 * time, unless some a[i] = +-b[i]. The scratch takes 2 * count vectors. */
void add_vectors(pointv *a, const pointv *b, fev *scratch, size_t count);

/* Collects additions of any points into batches, in variable time. No addition may read what another one
 * writes until the adder has been flushed. */
typedef struct adder adder;
adder *take_adder(acc_arena *arena);
void adder_push(adder *queue, point *out, term a, term b);
void adder_flush(adder *queue);

/* out[i] = the sum of terms[starts[i], starts[i + 1]) for i < n. Overwrites the terms, and needs room for
 * half as many points in scratch. */
void sum_lists(adder *queue, point *out, term *terms, const uint32_t *starts, point *scratch, size_t n);

/* GLV: scalar = half[0] + z^2 * half[1], both below 2^128, where z is the curve's parameter. */
static inline void split_scalar_var(wide_t half[2], const blst_fr *scalar) {
    const uint64_t z = ACC_CURVE_Z;
    blst_fr rest = *scalar;
    const uint64_t low = words_divide_var(rest.l, 4, z), high = words_divide_var(rest.l, 3, z);
    half[0] = (wide_t)high * z + low;
    half[1] = (wide_t)rest.l[1] << 64 | rest.l[0];
}

static inline size_t window_count(unsigned width) {
    return 128 / width + 1;
}

/* Booth's digit, in [-2^(width - 1), 2^(width - 1)]. */
static inline int signed_digit(wide_t half, size_t window, unsigned width) {
    const unsigned bits = (unsigned)(window ? half >> (window * width - 1) : half << 1) & ((2u << width) - 1);
    return (int)((bits + 1) / 2) - (int)(bits >> width << width);
}

#endif
