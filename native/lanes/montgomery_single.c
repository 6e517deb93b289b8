/* One product, for a dependent chain. Reducing limb by limb would wait on each quotient digit, so this
 * takes three whole products: t = a * b, q = t * (-1/m) mod R, and (t + q * m) / R. */
#include "montgomery.h"

#define VECTORS(length) (((length) + LANES - 1) / LANES)

INLINE void shift_copies(shifted *out, const lanes *x, int length) {
    const int vectors = VECTORS(length);
    UNROLLED_FOR (v, vectors + 1) {
        const lanes here = v < vectors ? x[v] : broadcast(0), below = v > 0 ? x[v - 1] : broadcast(0);
        UNROLLED_FOR (s, LANES)
            if (LANES * v - s < length) out->by[s][v] = shift_up(here, below, s);
    }
}

/* Vectors [first, first + count) of the columns of x * y, or with `cross` only of the terms x[j] * y[i]
 * that have j > i. The high halves belong one column up: `spill` carries them from vector to vector. */
INLINE void product_part(lanes *t, lanes *spill, const shifted *x, const uint64_t *y, int length, int first,
                         int count, bool cross) {
    lanes low[MAX_VECTORS + 1], high[MAX_VECTORS + 1];
    UNROLLED_FOR (o, count) low[o] = high[o] = broadcast(0);
    UNROLLED_FOR (i, length) {
        const lanes factor = broadcast(y[i]);
        UNROLLED_FOR (o, count) {
            const int v = first + o - i / LANES, lowest = LANES * v - i % LANES; /* x's limb in lane 0. */
            const int skipped = cross && lowest <= i ? i + 1 - lowest : 0;
            if (v < 0 || lowest >= length || skipped >= LANES) continue;
            lanes limbs = x->by[i % LANES][v];
            if (skipped) limbs = lanes_select((lane_mask)(0xff << skipped), limbs, broadcast(0));
            low[o] = add_low(low[o], limbs, factor);
            high[o] = add_high(high[o], limbs, factor);
        }
    }
    UNROLLED_FOR (o, count) {
        t[first + o] = low[o] + shift_up(high[o], *spill, 1);
        *spill = high[o];
    }
}

/* Carries columns into limbs. After one pass a limb can overflow by a single bit, and those bits ripple
 * through full limbs just as they do through the ones of an integer sum. */
INLINE void carry_across(lanes *out, const lanes *t, int vectors) {
    lanes limbs[MAX_VECTORS], below = broadcast(0);
    wide_t overflowing = 0, full = 0;
    UNROLLED_FOR (v, vectors) {
        const lanes carry = t[v] >> LIMB_BITS;
        limbs[v] = (t[v] & LIMB_MASK) + shift_up(carry, below, 1);
        below = carry;
        overflowing |= (wide_t)lanes_greater(limbs[v], broadcast(LIMB_MASK)) << LANES * v;
        full |= (wide_t)lanes_equal(limbs[v], broadcast(LIMB_MASK)) << LANES * v;
    }
    const wide_t raised = (2 * overflowing + full) ^ full;
    UNROLLED_FOR (v, vectors)
        out[v] = lanes_select((lane_mask)(raised >> LANES * v), limbs[v] + 1, limbs[v]) & LIMB_MASK;
}

/* Makes the compiler keep a value in memory, from where a limb is broadcast for free. */
INLINE void pin_to_memory(const void *value) {
    __asm__ volatile("" : : "r"(value) : "memory");
}

/* Vectors [first, first + count) of the columns of a * b, with b = a for a square. */
INLINE void operand_product(lanes *t, lanes *spill, const shifted *a, const lanes *b, int length, int first,
                            int count, bool square) {
    product_part(t, spill, a, (const uint64_t *)b, length, first, count, square);
    if (!square) return;
    UNROLLED_FOR (k, count) {
        const int o = first + k;
        const lanes pairs = lanes_permute(b[o / 2], b[o / 2], (lanes){0, 0, 1, 1, 2, 2, 3, 3} + o % 2 * 4U);
        const lanes zero = broadcast(0);
        t[o] += t[o] + lanes_select(0x55, add_low(zero, pairs, pairs), add_high(zero, pairs, pairs));
    }
}

INLINE void montgomery(lanes *out, const lanes *a, const lanes *b, const single_modulus *m, int length,
                       bool square) {
    const int vectors = VECTORS(length), total = VECTORS(2 * length);
    lanes t[2 * MAX_VECTORS], u[2 * MAX_VECTORS + 1], limbs[MAX_VECTORS], quotient[MAX_VECTORS];
    lanes spill = broadcast(0), quotient_spill = broadcast(0), sum_spill = broadcast(0);
    shifted copies;
    shift_copies(&copies, a, length);
    pin_to_memory(&copies);

    operand_product(t, &spill, &copies, b, length, 0, vectors, square);
    carry_across(limbs, t, vectors);
    pin_to_memory(limbs);
    operand_product(t, &spill, &copies, b, length, vectors, total - vectors, square);
    product_part(u, &quotient_spill, &m->negated_inverse, (const uint64_t *)limbs, length, 0, vectors, false);
    carry_across(quotient, u, vectors);
    pin_to_memory(quotient);

    /* The low half of t + q * m is a multiple of R, so its top column, rounded up, gives its carry. */
    const int first = (length - 2) / LANES, last = (length - 1) / LANES;
    product_part(u, &sum_spill, &m->value, (const uint64_t *)quotient, length, first, total - first, false);
    UNROLLED_FOR (o, total - first) u[first + o] += t[first + o];
    u[total] = broadcast(0);
    const lanes carries = (u[last] + LIMB_MASK) >> LIMB_BITS;
    UNROLLED_FOR (v, vectors)
        t[v] = shift_up(u[length / LANES + v + 1], u[length / LANES + v], LANES - length % LANES);
    t[0] += lanes_permute(broadcast(0), carries, (lanes){LANES + (unsigned)(length - 1) % LANES});
    carry_across(out, t, vectors);
}

#define DEFINE_SHAPE(length)                                                                                 \
    static void mul_##length(lanes *out, const lanes *a, const lanes *b, const single_modulus *m) {          \
        montgomery(out, a, b, m, length, false);                                                             \
    }                                                                                                        \
    static void square_##length(lanes *out, const lanes *a, const single_modulus *m) {                       \
        montgomery(out, a, a, m, length, true);                                                              \
    }                                                                                                        \
    static const single_shape shape_##length = {length, mul_##length, square_##length}

/* For moduli of 1024, 1536, 2048, 3072 and 4096 bits. */
DEFINE_SHAPE(20);
DEFINE_SHAPE(30);
DEFINE_SHAPE(40);
DEFINE_SHAPE(60);
DEFINE_SHAPE(80);

const single_shape *single_shape_for(size_t bits) {
    static const single_shape *const shapes[] = {&shape_20, &shape_30, &shape_40, &shape_60, &shape_80};
    size_t i = 0;
    while (LIMB_BITS * shapes[i]->length < bits + SPARE_BITS) i++;
    return shapes[i];
}
