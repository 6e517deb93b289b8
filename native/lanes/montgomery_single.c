/* One product, for a dependent chain. Reducing limb by limb would wait on each quotient digit, so this
 * takes three whole products: t = a * b, q = t * (-1/m) mod R, and (t + q * m) / R. */
#include "montgomery.h"

#define VECTORS(length) (((length) + LANES - 1) / LANES)

/* Makes the compiler keep a value in memory, from where a limb is broadcast for free. */
INLINE void pin_to_memory(const void *value) {
    __asm__ volatile("" : : "r"(value) : "memory");
}

/* The first factor of a product: a number that is shifted as needed, or a constant that already was. */
typedef struct {
    const lanes *number;
    const shifted *constant;
    bool is_constant;
    bool cross; /* For a square: only the terms x[j] * y[i] that have j > i. */
} factor;

INLINE lanes shifted_vector(factor x, int v, int places, int length) {
    if (x.is_constant) return x.constant->by[places][v];
    return shift_up(v < VECTORS(length) ? x.number[v] : broadcast(0), v ? x.number[v - 1] : broadcast(0),
                    places);
}

/* Vectors [first, first + count) of the columns of x * y. The high halves of the limb products belong one
 * column up: `spill` carries them from vector to vector. */
INLINE void product_part(lanes *t, lanes *spill, factor x, const lanes *y, int length, int first, int count) {
    lanes low[MAX_VECTORS + 1], high[MAX_VECTORS + 1];
    UNROLLED_FOR (o, count) low[o] = high[o] = broadcast(0);
    UNROLLED_FOR (places, LANES) {
        UNROLLED_FOR (v, VECTORS(length + places)) {
            const lanes all = shifted_vector(x, v, places, length);
            UNROLLED_FOR (o, count) {
                const int i = LANES * (first + o - v) + places, in_lane_0 = LANES * v - places;
                const int skipped = x.cross && in_lane_0 <= i ? i + 1 - in_lane_0 : 0;
                if (i < 0 || i >= length || skipped >= LANES) continue;
                const lanes limbs =
                    skipped ? lanes_select((lane_mask)(0xff << skipped), all, broadcast(0)) : all;
                const lanes multiplier = broadcast(((const uint64_t *)y)[i]);
                low[o] = add_low(low[o], limbs, multiplier);
                high[o] = add_high(high[o], limbs, multiplier);
            }
        }
        UNROLLED_FOR (o, count) {
            lanes_settle(low + o);
            lanes_settle(high + o);
        }
        pin_to_memory(y);
    }
    UNROLLED_FOR (o, count) {
        t[first + o] = low[o] + shift_up(high[o], *spill, 1);
        *spill = high[o];
    }
}

/* The same for a * b, where a square doubles its cross terms and adds the diagonal. */
INLINE void operand_product(lanes *t, lanes *spill, const lanes *a, const lanes *b, int length, int first,
                            int count, bool square) {
    product_part(t, spill, (factor){.number = a, .cross = square}, b, length, first, count);
    if (!square) return;
    UNROLLED_FOR (k, count) {
        const int o = first + k;
        const lanes pairs =
            lanes_permute(b[o / 2], b[o / 2], (lanes){0, 0, 1, 1, 2, 2, 3, 3} + (uint64_t)(o % 2 * 4));
        const lanes zero = broadcast(0);
        t[o] += t[o] + lanes_select(0x55, add_low(zero, pairs, pairs), add_high(zero, pairs, pairs));
    }
}

/* Single bits of overflow ripple through full limbs just as carries do through the ones of an integer. */
static void ripple(lanes *limbs, int vectors) {
    unsigned carry = 0;
    for (int v = 0; v < vectors; v++) {
        const unsigned full = lanes_equal(limbs[v], broadcast(LIMB_MASK));
        const unsigned sum = 2U * lanes_greater(limbs[v], broadcast(LIMB_MASK)) + full + carry;
        limbs[v] = lanes_select((lane_mask)(sum ^ full), limbs[v] + 1, limbs[v]) & LIMB_MASK;
        carry = sum >> LANES;
    }
}

/* Carries columns into limbs. One pass almost always does, but only public values may show that it did. */
INLINE void carry_across(lanes *out, const lanes *t, int vectors, bool secret) {
    lanes below = broadcast(0), any = broadcast(0);
    UNROLLED_FOR (v, vectors) {
        const lanes carry = t[v] >> LIMB_BITS;
        any |= out[v] = (t[v] & LIMB_MASK) + shift_up(carry, below, 1);
        below = carry;
    }
    const uint64_t overflowed = lanes_greater(any, broadcast(LIMB_MASK));
    if (overflowed | mask_of(secret)) ripple(out, vectors);
    pin_to_memory(out);
}

/* The columns of a * b. */
INLINE void whole_product(lanes *t, const lanes *a, const lanes *b, int length, bool square) {
    const int vectors = VECTORS(length);
    lanes spill = broadcast(0);
    operand_product(t, &spill, a, b, length, 0, vectors, square);
    operand_product(t, &spill, a, b, length, vectors, VECTORS(2 * length) - vectors, square);
}

INLINE void reduce(lanes *out, lanes *t, const single_modulus *m, bool secret, int length) {
    const int vectors = VECTORS(length), total = VECTORS(2 * length);
    const factor inverse = {.constant = &m->negated_inverse, .is_constant = true};
    const factor modulus = {.constant = &m->value, .is_constant = true};
    lanes u[2 * MAX_VECTORS + 1], limbs[MAX_VECTORS], quotient[MAX_VECTORS];
    lanes quotient_spill = broadcast(0), sum_spill = broadcast(0);
    carry_across(limbs, t, vectors, secret);
    product_part(u, &quotient_spill, inverse, limbs, length, 0, vectors);
    carry_across(quotient, u, vectors, secret);

    /* The low half of t + q * m is a multiple of R, so its top column, rounded up, gives its carry. */
    const int first = (length - 2) / LANES, last = (length - 1) / LANES;
    product_part(u, &sum_spill, modulus, quotient, length, first, total - first);
    UNROLLED_FOR (o, total - first) u[first + o] += t[first + o];
    u[total] = broadcast(0);
    const lanes carries = (u[last] + LIMB_MASK) >> LIMB_BITS;
    UNROLLED_FOR (v, vectors)
        t[v] = shift_up(u[length / LANES + v + 1], u[length / LANES + v], LANES - length % LANES);
    t[0] += lanes_permute(broadcast(0), carries, (lanes){LANES + (unsigned)(length - 1) % LANES});
    carry_across(out, t, vectors, secret);
}

/* Products and squares share one copy of the reduction, so that both fit the cache of decoded instructions.
 */
#define DEFINE_SHAPE(length)                                                                                 \
    __attribute__((noinline)) static void reduce_##length(lanes *out, lanes *t, const single_modulus *m,     \
                                                          bool secret) {                                     \
        reduce(out, t, m, secret, length);                                                                   \
    }                                                                                                        \
    static void mul_##length(lanes *out, const lanes *a, const lanes *b, const single_modulus *m,            \
                             bool secret) {                                                                  \
        lanes t[2 * MAX_VECTORS];                                                                            \
        whole_product(t, a, b, length, false);                                                               \
        reduce_##length(out, t, m, secret);                                                                  \
    }                                                                                                        \
    static void square_##length(lanes *out, const lanes *a, const single_modulus *m, bool secret) {          \
        lanes t[2 * MAX_VECTORS];                                                                            \
        whole_product(t, a, a, length, true);                                                                \
        reduce_##length(out, t, m, secret);                                                                  \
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
