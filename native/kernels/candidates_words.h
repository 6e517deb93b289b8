/* The portable back end of candidates.h, on four words. libcrypto would spend more on setting up each
 * modulus and on each call than on products this small. Values stay below n. */
#include "../words.h"

/* Two chains fill the time that one spends waiting on its own carries. */
enum { GROUP = 2, RADIX_BITS = 256 };

typedef struct {
    acc_u256 at[GROUP];
} residues;

typedef struct {
    residues n;
    uint64_t negated_inverse[GROUP];
    size_t used;
} moduli;

INLINE void residues_set(residues *out, size_t place, const acc_u256 *value) {
    out->at[place] = *value;
}

INLINE void moduli_set(moduli *m, size_t place, const acc_u256 *n) {
    m->n.at[place] = *n;
    m->negated_inverse[place] = negated_inverse(n->word[0]);
}

INLINE group_mask residues_bit(const residues *x, unsigned bit) {
    group_mask mask = 0;
    UNROLLED_FOR (i, GROUP) mask |= (group_mask)(x->at[i].word[bit / 64] >> bit % 64 & 1) << i;
    return mask;
}

INLINE void residues_swap_if(residues *a, residues *b, group_mask mask) {
    UNROLLED_FOR (i, GROUP)
        UNROLLED_FOR (j, 4) {
            const uint64_t change = (a->at[i].word[j] ^ b->at[i].word[j]) & mask_of(mask >> i & 1);
            a->at[i].word[j] ^= change;
            b->at[i].word[j] ^= change;
        }
}

/* t[0, count) += a[0, count) * b; returns the word above. */
INLINE uint64_t add_row(uint64_t *t, const uint64_t *a, uint64_t b, int count) {
    uint64_t low[4], high[4];
    UNROLLED_FOR (j, count) {
        const wide_t product = (wide_t)a[j] * b;
        low[j] = (uint64_t)product;
        high[j] = (uint64_t)(product >> 64);
    }
    uint8_t carry = 0;
    UNROLLED_FOR (j, count - 1) carry = add_with_carry(carry, low[j + 1], high[j], &low[j + 1]);
    add_with_carry(carry, high[count - 1], 0, &high[count - 1]);
    carry = 0;
    UNROLLED_FOR (j, count) carry = add_with_carry(carry, t[j], low[j], &t[j]);
    add_with_carry(carry, high[count - 1], 0, &high[count - 1]);
    return high[count - 1];
}

INLINE void product(uint64_t t[8], const uint64_t *a, const uint64_t *b) {
    UNROLLED_FOR (i, 4) t[i] = 0;
    UNROLLED_FOR (i, 4) t[i + 4] = add_row(t + i, a, b[i], 4);
}

INLINE void square(uint64_t t[8], const uint64_t *a) {
    uint64_t diagonal[8];
    UNROLLED_FOR (i, 8) t[i] = 0;
    UNROLLED_FOR (i, 3) t[i + 4] = add_row(t + 2 * i + 1, a + i + 1, a[i], 3 - i);
    UNROLLED_FOR (i, 4) {
        diagonal[2 * i] = a[i] * a[i];
        diagonal[2 * i + 1] = (uint64_t)((wide_t)a[i] * a[i] >> 64);
    }
    uint8_t carry = 0;
    UNROLLED_FOR (i, 8) carry = add_with_carry(carry, t[i], t[i], &t[i]);
    carry = 0;
    UNROLLED_FOR (i, 8) carry = add_with_carry(carry, t[i], diagonal[i], &t[i]);
}

/* out = t / R + c mod n, where a NULL c doubles t / R under the mask instead. */
INLINE void finish(acc_u256 *out, uint64_t t[8], const acc_u256 *c, uint64_t mask, const moduli *m,
                   size_t place) {
    const uint64_t *n = m->n.at[place].word;
    uint64_t x[4], addend[4];
    UNROLLED_FOR (i, 4) { /* Clears the low half's lowest word, and shifts it out. */
        const uint64_t top = add_row(t, n, t[0] * m->negated_inverse[place], 4);
        UNROLLED_FOR (j, 4) t[j] = j < 3 ? t[j + 1] : top;
    }
    words_reduce_once(x, words_add_masked(x, t, t + 4, ~0ULL, 4), n, 4);
    UNROLLED_FOR (i, 4) addend[i] = c ? c->word[i] : x[i] & mask;
    words_add_mod(x, x, addend, n, 4);
    UNROLLED_FOR (i, 4) out->word[i] = x[i];
}

INLINE void residues_square_and_double_if(residues *x, group_mask mask, const moduli *m) {
    UNROLLED_FOR (i, GROUP) {
        if ((size_t)i == m->used) return;
        uint64_t t[8];
        square(t, x->at[i].word);
        finish(x->at + i, t, NULL, mask_of(mask >> i & 1), m, i);
    }
}

INLINE void residues_mul_add(residues *out, const residues *a, const residues *b, const residues *c,
                             const moduli *m) {
    UNROLLED_FOR (i, GROUP) {
        if ((size_t)i == m->used) return;
        uint64_t t[8];
        product(t, a->at[i].word, b->at[i].word);
        finish(out->at + i, t, c->at + i, 0, m, i);
    }
}

INLINE void residues_square_add(residues *x, const residues *c, const moduli *m) {
    UNROLLED_FOR (i, GROUP) {
        if ((size_t)i == m->used) return;
        uint64_t t[8];
        square(t, x->at[i].word);
        finish(x->at + i, t, c->at + i, 0, m, i);
    }
}

INLINE group_mask residues_equal(const residues *a, const residues *b, const moduli *m) {
    (void)m;
    group_mask mask = 0;
    UNROLLED_FOR (i, GROUP) mask |= (group_mask)(memcmp(a->at + i, b->at + i, sizeof(acc_u256)) == 0) << i;
    return mask;
}
