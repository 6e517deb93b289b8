/* Products of polynomials over Fr, by the number-theoretic transform. Coefficient i is in lane
 * i mod FIELD_LANES of vector i / FIELD_LANES.
 *
 * Block b of any size m holds a residue mod X^m - w[b]^2, and splits into blocks 2b and 2b + 1, the
 * residues mod X^(m/2) - w[b] and X^(m/2) + w[b]. So block 0 is mod X^m - 1 and block 1 is mod X^m + 1. */
#define FIELD_FR
#include "../arena.h"
#include "field.h"

enum {
    TILE = FIELD_LANES * FIELD_LANES, /* The smallest transform. */
    LEAF = TILE > 16 ? TILE : 16,     /* Up to this degree, factors are multiplied in one by one. */
    TWO_ADICITY = 32,
    POLL_SIZE = 1 << 12,
};

/* 7^((r - 1) / 2^32), of order 2^32. */
static const blst_fr ROOT_OF_UNITY = {
    {0x3829971f439f0d2b, 0xb63683508c2280b9, 0xd09b681922c813b4, 0x16a2a19edfe81f20}};

typedef struct {
    fe *twiddles, *inverse_twiddles;
    fev unit;                      /* 1 in lane 0 */
    fev inverse_size[TWO_ADICITY]; /* 2^-i in every lane */
} transform;

static fev constant(const blst_fr *montgomery) {
    blst_fr plain[FIELD_LANES];
    blst_fr_from(plain, montgomery);
    for (size_t lane = 1; lane < FIELD_LANES; lane++) plain[lane] = plain[0];
    fev out;
    fev_import(&out, plain);
    return out;
}

/* w[2^k + j] = w[j] * (a root of order 2^(k + 2)), for count >= FIELD_LANES entries. */
static void fill_twiddles(fe *w, size_t count, const blst_fr *root) {
    blst_fr roots[TWO_ADICITY - 1], first[FIELD_LANES] = {{{1}}};
    roots[TWO_ADICITY - 2] = *root;
    for (int k = TWO_ADICITY - 2; k > 0; k--) blst_fr_sqr(&roots[k - 1], &roots[k]);
    size_t known = 1, k = 0;
    for (; known < FIELD_LANES; known *= 2, k++)
        for (size_t j = 0; j < known; j++) blst_fr_mul(&first[known + j], &first[j], &roots[k]);
    fev x;
    fev_import(&x, first);
    fev_store(w, 1, &x);
    for (; known < count; known *= 2, k++) {
        const fev step = constant(&roots[k]);
        for (size_t j = 0; j < known; j += FIELD_LANES) {
            fev_load(&x, w + j, 1);
            fev_mul(&x, &x, &step);
            fev_store(w + known + j, 1, &x);
        }
    }
}

static void prepare(transform *t, acc_arena *arena, size_t size) {
    fev_import_many(&t->unit, &(blst_fr){{1}}, 1);
    if (size < TILE) return;
    t->twiddles = TAKE(arena, fe, max_size(size / 2, 1));
    t->inverse_twiddles = TAKE(arena, fe, max_size(size / 2, 1));
    if (arena->failed) return;
    blst_fr x;
    blst_fr_to(&x, &ROOT_OF_UNITY);
    fill_twiddles(t->twiddles, size / 2, &x);
    blst_fr_inverse(&x, &x);
    fill_twiddles(t->inverse_twiddles, size / 2, &x);
    blst_fr_to(&x, &(blst_fr){{1}});
    for (size_t i = 0; size >> i; i++) {
        t->inverse_size[i] = constant(&x);
        blst_fr_rshift(&x, &x, 1);
    }
}

static void split(fev *x, size_t half, const fev *twiddle) {
    for (size_t i = 0; i < half; i++) fev_mul(x + half + i, x + half + i, twiddle);
    for (size_t i = 0; i < half; i++) {
        const fev product = x[half + i];
        fev_sub(x + half + i, x + i, &product);
        fev_add(x + i, x + i, &product);
    }
}

/* Undoes split, but for a factor of 2. */
static void join(fev *x, size_t half, const fev *inverse_twiddle) {
    for (size_t i = 0; i < half; i++) {
        const fev upper = x[half + i];
        fev_difference(x + half + i, x + i, &upper);
        fev_add(x + i, x + i, &upper);
    }
    for (size_t i = 0; i < half; i++) fev_mul(x + half + i, x + half + i, inverse_twiddle);
}

/* One of a tile's last stages. The tile is transposed, so that each lane has a block of its own. */
static void tile_stage(void (*butterflies)(fev *, size_t, const fev *), fev *x, size_t parts, size_t block,
                       const fe *twiddles) {
    for (size_t part = 0; part < parts; part++) {
        fev twiddle;
        fev_load(&twiddle, twiddles + block * FIELD_LANES * parts + part, parts);
        butterflies(x + part * (FIELD_LANES / parts), FIELD_LANES / parts / 2, &twiddle);
    }
}

static void split_vectors(const transform *t, fev *x, size_t count, size_t block) {
    if (count == 1) return;
    fev twiddle;
    fev_broadcast(&twiddle, t->twiddles + block);
    split(x, count / 2, &twiddle);
    split_vectors(t, x, count / 2, 2 * block);
    split_vectors(t, x + count / 2, count / 2, 2 * block + 1);
}

static void join_vectors(const transform *t, fev *x, size_t count, size_t block) {
    if (count == 1) return;
    join_vectors(t, x, count / 2, 2 * block);
    join_vectors(t, x + count / 2, count / 2, 2 * block + 1);
    fev twiddle;
    fev_broadcast(&twiddle, t->inverse_twiddles + block);
    join(x, count / 2, &twiddle);
}

/* Coefficients to values, in an order that only `interpolate` needs to know. */
static void evaluate(const transform *t, fev *x, size_t size, size_t block) {
    split_vectors(t, x, size / FIELD_LANES, block);
    for (size_t tile = 0; FIELD_LANES > 1 && tile < size / TILE; tile++, x += FIELD_LANES) {
        fev_transpose(x);
        for (size_t parts = 1; parts < FIELD_LANES; parts *= 2)
            tile_stage(split, x, parts, block * (size / TILE) + tile, t->twiddles);
    }
}

/* The values of block 0 to coefficients. */
static void interpolate(const transform *t, fev *out, const fev *values, size_t size) {
    for (size_t i = 0; i < size / FIELD_LANES; i++)
        fev_mul(out + i, values + i, &t->inverse_size[__builtin_ctzll(size)]);
    for (size_t tile = 0; FIELD_LANES > 1 && tile < size / TILE; tile++) {
        for (size_t parts = FIELD_LANES / 2; parts > 0; parts /= 2)
            tile_stage(join, out + tile * FIELD_LANES, parts, tile, t->inverse_twiddles);
        fev_transpose(out + tile * FIELD_LANES);
    }
    join_vectors(t, out, size / FIELD_LANES, 0);
}

/* Replaces degree <= LEAF roots by the first LEAF coefficients of the product of X + root. */
static void multiply_out(const transform *t, fev *f, size_t degree) {
    enum { VECTORS = LEAF / FIELD_LANES };
    static const fev zero;
    fe roots[LEAF];
    for (size_t v = 0; v * FIELD_LANES < degree; v++) fev_store(roots + v * FIELD_LANES, 1, f + v);
    memset(f, 0, VECTORS * sizeof *f);
    f[0] = t->unit;
    for (size_t i = 0; i < degree; i++) {
        fev root, raised;
        fev_broadcast(&root, roots + i);
        for (size_t v = min_size((i + 1) / FIELD_LANES + 1, VECTORS); v-- > 0;) {
            fev_shift_up(&raised, f + v, v ? f + v - 1 : &zero);
            fev_mul(f + v, f + v, &root);
            fev_add(f + v, f + v, &raised);
        }
    }
}

/* Replaces `size` roots, all zero after the first `real`, by the coefficients of their product without its
 * leading 1, and writes its values on block 0. Those are half of the values that the parent needs. */
static bool expand(const transform *t, fev *f, fev *values, size_t size, size_t real) {
    const size_t count = size / FIELD_LANES, half = count / 2;
    if (size >= POLL_SIZE && acc_cancelled()) return false;
    if (size == LEAF || real == 0) {
        if (real) multiply_out(t, f, LEAF);
        memcpy(values, f, count * sizeof *f);
        fev_add(values, values, &t->unit); /* X^size = 1 */
        evaluate(t, values, size, 0);
        return true;
    }
    const size_t left = min_size(real, size / 2);
    if (!expand(t, f, values, size / 2, left) || !expand(t, f + half, values + half, size / 2, real - left))
        return false;
    for (fev *child = f; child < f + count; child += half) {
        fev_sub(child, child, &t->unit); /* X^(size/2) = -1 */
        evaluate(t, child, size / 2, 1);
    }
    for (size_t i = 0; i < half; i++) {
        fev_mul(values + i, values + i, values + half + i);
        fev_mul(values + half + i, f + i, f + half + i);
    }
    interpolate(t, f, values, size);
    fev_sub(f, f, &t->unit);
    return true;
}

static void export_range(blst_fr *out, const fev *x, size_t first, size_t end) {
    while (first < end) {
        blst_fr values[FIELD_LANES];
        const size_t count = min_size(FIELD_LANES - first % FIELD_LANES, end - first);
        fev_export(values, x + first / FIELD_LANES);
        memcpy(out, values + first % FIELD_LANES, count * sizeof *out);
        out += count;
        first += count;
    }
}

static void import_padded(fev *out, size_t size, const blst_fr *values, size_t n) {
    const size_t filled = ceil_div(n, FIELD_LANES);
    fev_import_many(out, values, n);
    memset(out + filled, 0, (size / FIELD_LANES - filled) * sizeof *out);
}

acc_status KERNEL(from_roots)(blst_fr *out, const blst_fr *roots, size_t degree, size_t n) {
    size_t size = LEAF;
    while (size < degree) size *= 2;
    /* A zero root is a factor X, so padding only moves the coefficients up. */
    const size_t padding = size > LEAF ? size - degree : 0;
    acc_status status = ACC_ERR_CANCELLED;
    acc_arena arena = {0};
    transform t;
    prepare(&t, &arena, size > LEAF ? size : 0);
    fev *f = TAKE(&arena, fev, size / FIELD_LANES), *values = TAKE(&arena, fev, size / FIELD_LANES);
    if (arena.failed) goto done;

    for (size_t i = 0; i < n; i++, roots += degree, out += degree + 1) {
        import_padded(f, size, roots, degree);
        if (size == LEAF)
            multiply_out(&t, f, degree);
        else if (!expand(&t, f, values, size, degree))
            goto done;
        export_range(out, f, padding, padding + degree);
        out[degree] = (blst_fr){{1}};
        if (acc_cancelled()) goto done;
    }
    status = ACC_OK;
done:
    return acc_arena_close(&arena, status);
}

/* out = a * b mod X^size - 1, where size is a power of two, at least 64, and at least each length. */
acc_status KERNEL(convolve)(blst_fr *out, size_t size, const blst_fr *a, size_t a_len, const blst_fr *b,
                            size_t b_len) {
    acc_status status = ACC_ERR_CANCELLED;
    acc_arena arena = {0};
    transform t;
    prepare(&t, &arena, size);
    fev *x = TAKE(&arena, fev, size / FIELD_LANES), *y = TAKE(&arena, fev, size / FIELD_LANES);
    if (arena.failed) goto done;

    import_padded(x, size, a, a_len);
    import_padded(y, size, b, b_len);
    evaluate(&t, x, size, 0);
    if (acc_cancelled()) goto done;
    evaluate(&t, y, size, 0);
    if (acc_cancelled()) goto done;
    for (size_t i = 0; i < size / FIELD_LANES; i++) fev_mul(x + i, x + i, y + i);
    interpolate(&t, x, x, size);
    export_range(out, x, 0, size);
    status = ACC_OK;
done:
    return acc_arena_close(&arena, status);
}
