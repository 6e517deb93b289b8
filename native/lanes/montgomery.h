/* Montgomery products for large moduli, in two shapes. With L limbs, R = 2^(52 L)
 * is above 16 m, so operands below 4 m give a result below 2 m, and nothing is ever subtracted. */
#ifndef ACC_MONTGOMERY_H
#define ACC_MONTGOMERY_H

#include "../kernel.h"
#include "lanes.h"

enum { STRIP = 10, MAX_LIMBS = 80, MAX_VECTORS = MAX_LIMBS / LANES, SPARE_BITS = 4 };

/* Eight products at once, in constant time: vector i holds limb i of each operand, and each lane has its own
 * modulus. */
typedef struct {
    lanes limb[MAX_LIMBS], negated_inverse;
    size_t length; /* A multiple of STRIP. */
} eight_moduli;

#define eight_mul KERNEL(eight_mul)
#define eight_square KERNEL(eight_square)
void eight_mul(lanes *out, const lanes *a, const lanes *b, const eight_moduli *m);
void eight_square(lanes *out, const lanes *a, const eight_moduli *m);

/* One product, with its limbs across the lanes and zeros after the last. Constant time if `secret`. */
typedef struct {
    lanes by[LANES][MAX_VECTORS + 1]; /* by[s] is the number moved up by s limbs. */
} shifted;

typedef struct {
    shifted value, negated_inverse; /* m, and -1/m mod R. */
} single_modulus;

typedef struct {
    size_t length;
    void (*mul)(lanes *out, const lanes *a, const lanes *b, const single_modulus *m, bool secret);
    void (*square)(lanes *out, const lanes *a, const single_modulus *m, bool secret);
} single_shape;

/* The shortest shape for a modulus of at most 52 * MAX_LIMBS - SPARE_BITS bits. */
#define single_shape_for KERNEL(single_shape_for)
const single_shape *single_shape_for(size_t bits);

#endif
