/* The two halves of the Baillie-PSW test, on groups of candidates. */
#include "candidates.h"

enum { MAX_DISCRIMINANT = 10000 };

static const acc_u256 ZERO = {{0}};

static acc_u256 negated(const acc_u256 *x, const acc_u256 *n) {
    acc_u256 out;
    words_sub(out.word, n->word, x->word, 4);
    return out;
}

static acc_u256 sum_mod(const acc_u256 *a, const acc_u256 *b, const acc_u256 *n) {
    acc_u256 out;
    words_add_mod(out.word, a->word, b->word, n->word, 4);
    return out;
}

/* R mod n. As n is above 2^255, 2^256 - n is already reduced. */
static acc_u256 montgomery_one(const acc_u256 *n) {
    acc_u256 one = negated(n, &ZERO);
    for (int bit = 256; bit < RADIX_BITS; bit++) one = sum_mod(&one, &one, n);
    return one;
}

/* Adds a place to ends[s], where s is the lowest set bit of x above bit 0. */
static void note_twos(group_mask ends[257], size_t place, const acc_u256 *x) {
    unsigned s = 1;
    while (!words_bits(x->word, 4, s, 1)) s++;
    ends[s] |= (group_mask)1 << place;
}

/* With n - 1 = d * 2^s: 2^d = 1, or 2^(d * 2^r) = -1 for some r < s. Both are steps of one ladder. */
static group_mask base_two_group(const acc_u256 *const n[GROUP], size_t used) {
    moduli m = {.used = used};
    residues x, one, minus_one;
    group_mask ends[257] = {0}, in_tail = 0, passed = 0;
    for (size_t i = 0; i < GROUP; i++) {
        const acc_u256 r = montgomery_one(n[i]), minus_r = negated(&r, n[i]);
        moduli_set(&m, i, n[i]);
        residues_set(&one, i, &r);
        residues_set(&minus_one, i, &minus_r);
        note_twos(ends, i, n[i]);
    }
    x = one;
    for (unsigned bit = 255; bit >= 1; bit--) {
        residues_square_and_double_if(&x, residues_bit(&m.n, bit), &m);
        in_tail |= ends[bit];
        if (ends[bit]) passed |= ends[bit] & residues_equal(&x, &one, &m);
        if (in_tail) passed |= in_tail & residues_equal(&x, &minus_one, &m);
    }
    return passed;
}

static int jacobi(uint64_t a, uint64_t odd) {
    int sign = 1;
    while (a) {
        const int twos = __builtin_ctzll(a);
        a >>= twos;
        if (twos % 2 && (odd % 8 == 3 || odd % 8 == 5)) sign = -sign;
        if (a % 4 == 3 && odd % 4 == 3) sign = -sign;
        const uint64_t remainder = odd % a;
        odd = a;
        a = remainder;
    }
    return odd == 1 ? sign : 0;
}

static uint64_t small_residue(acc_u256 x, uint64_t divisor) {
    return words_divide_var(x.word, 4, divisor);
}

/* Selfridge's Q = (1 - D) / 4, for the first D of 5, -7, 9, -11, ... with (D / n) = -1. Returns 0 if n
 * shares a factor with one, or is a square and so has none. As D = 1 mod 4, (D / n) = (n / |D|). */
static int selfridge_q(const acc_u256 *n) {
    for (int size = 5; size < MAX_DISCRIMINANT; size += 2) {
        const int symbol = jacobi(small_residue(*n, (uint64_t)size), (uint64_t)size);
        if (symbol == 0) break;
        if (symbol < 0) return (1 - (size % 4 == 1 ? size : -size)) / 4;
    }
    return 0;
}

/* x = x / q mod n, by adding n until the division is exact. False if q and n share a factor. */
static bool divide_by_small(acc_u256 *x, int q, const acc_u256 *n) {
    const uint64_t size = (uint64_t)(q < 0 ? -q : q);
    uint64_t sum[5] = {0};
    memcpy(sum, x, sizeof *x);
    for (uint64_t tries = 0; tries < size; tries++) {
        uint64_t quotient[5];
        memcpy(quotient, sum, sizeof sum);
        if (words_divide_var(quotient, 5, size) == 0) {
            memcpy(x, quotient, sizeof *x);
            if (q < 0) *x = negated(x, n);
            return true;
        }
        sum[4] += words_add_masked(sum, sum, n->word, ~0ULL, 4);
    }
    return false;
}

/* The strong Lucas test with P = 1, through W_k = V_2k / Q^k, which needs no powers of Q:
 * W_0 = 2, W_1 = 1/Q - 2, W_2k = W_k^2 - 2 and W_(2k+1) = W_k * W_(k+1) - W_1.
 * With n + 1 = d * 2^s and k = (d - 1) / 2: U_d = 0 when W_k = W_(k+1), V_d = 0 when W_k = -W_(k+1),
 * and V_(d * 2^r) = 0 when W_(d * 2^(r-1)) = 0. */
static group_mask lucas_group(const acc_u256 *const n[GROUP], size_t used) {
    moduli m = {.used = used};
    residues index, a, b, one, zero, minus_two, minus_first;
    group_mask ends[257] = {0}, usable = 0, in_tail = 0, passed = 0, swapped = 0;
    for (size_t i = 0; i < GROUP; i++) {
        const acc_u256 r = montgomery_one(n[i]), two = sum_mod(&r, &r, n[i]), less_two = negated(&two, n[i]);
        acc_u256 first = r, successor;
        usable |= (group_mask)divide_by_small(&first, selfridge_q(n[i]), n[i]) << i;
        first = sum_mod(&first, &less_two, n[i]);
        const acc_u256 less_first = negated(&first, n[i]);
        words_add_small(successor.word, n[i]->word, 1, 4);
        note_twos(ends, i, &successor);
        moduli_set(&m, i, n[i]);
        residues_set(&index, i, &successor);
        residues_set(&a, i, &two);
        residues_set(&b, i, &first);
        residues_set(&one, i, &r);
        residues_set(&zero, i, &ZERO);
        residues_set(&minus_two, i, &less_two);
        residues_set(&minus_first, i, &less_first);
    }
    /* After each step {a, b} = {W_k, W_(k+1)} for k = (n + 1) >> bit, with a the one of even index. */
    for (unsigned bit = 255; bit >= 2; bit--) {
        const group_mask set = residues_bit(&index, bit);
        residues_swap_if(&a, &b, set ^ swapped);
        swapped = set;
        residues_mul_add(&b, &a, &b, &minus_first, &m);
        residues_square_add(&a, &minus_two, &m);
        if (ends[bit - 1]) {
            residues sum = zero;
            residues_mul_add(&sum, &a, &one, &b, &m);
            passed |= ends[bit - 1] & (residues_equal(&a, &b, &m) | residues_equal(&sum, &zero, &m));
        }
        in_tail |= ends[bit];
        if (in_tail & set) passed |= in_tail & set & residues_equal(&b, &zero, &m);
        if (in_tail & ~set) passed |= in_tail & ~set & residues_equal(&a, &zero, &m);
    }
    return passed & usable;
}

static void in_groups(group_mask (*test)(const acc_u256 *const[GROUP], size_t), bool *passed,
                      const acc_u256 *candidates, size_t n) {
    for (size_t first = 0; first < n; first += GROUP) {
        const acc_u256 *group[GROUP];
        for (size_t i = 0; i < GROUP; i++) group[i] = candidates + min_size(first + i, n - 1);
        const group_mask verdicts = test(group, min_size(GROUP, n - first));
        for (size_t i = 0; i < GROUP && first + i < n; i++) passed[first + i] = verdicts >> i & 1;
    }
}

void KERNEL(base_two_tests)(bool *passed, const acc_u256 *candidates, size_t n) {
    in_groups(base_two_group, passed, candidates, n);
}

void KERNEL(lucas_tests)(bool *passed, const acc_u256 *candidates, size_t n) {

    in_groups(lucas_group, passed, candidates, n);
}
