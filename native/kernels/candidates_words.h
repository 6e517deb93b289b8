/* The portable back end of candidates.h, on four words. libcrypto would spend more on setting up each
 * modulus and on each call than on products this small. Values stay below n. */
#include "../words.h"

enum { GROUP = 1, RADIX_BITS = 256 };

typedef acc_u256 residues;

typedef struct {
    residues n;
    uint64_t negated_inverse;
} moduli;

INLINE void residues_set(residues *out, size_t place, const acc_u256 *value) {
    out[place] = *value;
}

INLINE void moduli_set(moduli *m, size_t place, const acc_u256 *n) {
    m[place] = (moduli){*n, negated_inverse(n->word[0])};
}

INLINE group_mask residues_bit(const residues *x, unsigned bit) {
    return x->word[bit / 64] >> bit % 64 & 1;
}

INLINE void residues_swap_if(residues *a, residues *b, group_mask mask) {
    UNROLLED_FOR (i, 4) {
        const uint64_t change = (a->word[i] ^ b->word[i]) & mask_of(mask);
        a->word[i] ^= change;
        b->word[i] ^= change;
    }
}

/* A sum of products, in three words. */
typedef struct {
    wide_t low;
    uint64_t high;
} column;

INLINE void column_add(column *c, wide_t term) {
    c->high += __builtin_add_overflow(c->low, term, &c->low);
}

/* a * b / R mod n, a column at a time. Compilers merge the repeated products of a square. */
INLINE acc_u256 montgomery(const uint64_t *a, const uint64_t *b, const moduli *m) {
    const uint64_t *n = m->n.word;
    uint64_t digits[4];
    acc_u256 out;
    column c = {0, 0};
    UNROLLED_FOR (k, 8) {
        UNROLLED_FOR (i, 4)
            if (k >= i && k - i < 4) column_add(&c, (wide_t)a[i] * b[k - i]);
        UNROLLED_FOR (i, 4)
            if (k > i && k - i < 4) column_add(&c, (wide_t)digits[i] * n[k - i]);
        if (k < 4) {
            digits[k] = (uint64_t)c.low * m->negated_inverse;
            column_add(&c, (wide_t)digits[k] * n[0]);
        } else {
            out.word[k - 4] = (uint64_t)c.low;
        }
        c = (column){c.low >> 64 | (wide_t)c.high << 64, 0};
    }
    words_reduce_once(out.word, (uint64_t)c.low, n, 4);
    return out;
}

INLINE void residues_square_and_double_if(residues *x, group_mask mask, const moduli *m) {
    *x = montgomery(x->word, x->word, m);
    const uint64_t carry = words_add_masked(x->word, x->word, x->word, mask_of(mask), 4);
    words_reduce_once(x->word, carry, m->n.word, 4);
}

INLINE void residues_mul_add(residues *out, const residues *a, const residues *b, const residues *c,
                             const moduli *m) {
    const acc_u256 product = montgomery(a->word, b->word, m);
    words_add_mod(out->word, product.word, c->word, m->n.word, 4);
}

INLINE void residues_square_add(residues *x, const residues *c, const moduli *m) {
    residues_mul_add(x, x, x, c, m);
}

INLINE group_mask residues_equal(const residues *a, const residues *b, const moduli *m) {
    (void)m;
    return memcmp(a, b, sizeof *a) == 0;
}
