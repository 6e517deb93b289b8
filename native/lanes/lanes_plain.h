/* The lane operations in plain C. These define what lanes_avx512.h must do. Included by lanes.h. */

/* sum + the low 52 bits of the product of the low 52 bits of a and b. */
static inline lanes add_low(lanes sum, lanes a, lanes b) {
    for (int i = 0; i < LANES; i++) sum[i] += a[i] * b[i] & LIMB_MASK;
    return sum;
}

/* sum + the high 52 bits of the same product. */
static inline lanes add_high(lanes sum, lanes a, lanes b) {
    for (int i = 0; i < LANES; i++)
        sum[i] += (uint64_t)((wide_t)(a[i] & LIMB_MASK) * (b[i] & LIMB_MASK) >> LIMB_BITS);
    return sum;
}

static inline lanes lanes_select(lane_mask mask, lanes chosen, lanes otherwise) {
    for (int i = 0; i < LANES; i++) otherwise[i] ^= (otherwise[i] ^ chosen[i]) & mask_of(mask >> i & 1);
    return otherwise;
}

static inline lane_mask lanes_greater(lanes a, lanes b) {
    lane_mask mask = 0;
    for (int i = 0; i < LANES; i++) mask |= (lane_mask)((a[i] > b[i]) << i);
    return mask;
}

static inline lane_mask lanes_equal(lanes a, lanes b) {
    return (lane_mask) ~(lanes_greater(a, b) | lanes_greater(b, a));
}

/* Lane i is number indices[i] mod 16 of low's lanes followed by high's. The indices may be secret. */
static inline lanes lanes_permute(lanes low, lanes high, lanes indices) {
    lanes out = {0};
    for (int i = 0; i < LANES; i++)
        for (uint64_t j = 0; j < 2 * LANES; j++)
            out[i] |= (j < LANES ? low : high)[j % LANES] & mask_of(indices[i] % (2 * LANES) == j);
    return out;
}

static inline void lanes_transpose(lanes rows[LANES]) {
    for (int i = 0; i < LANES; i++)
        for (int j = 0; j < i; j++) {
            const uint64_t held = rows[i][j];
            rows[i][j] = rows[j][i];
            rows[j][i] = held;
        }
}

/* The first count lanes from memory, and zeros in the rest. */
static inline lanes lanes_load(const uint64_t *words, int count) {
    lanes out = {0};
    for (int i = 0; i < count; i++) out[i] = words[i];
    return out;
}

/* A hint to compute the value by this point. GCC would otherwise run each chain of sums to its end. */
static inline void lanes_settle(lanes *value) {
    (void)value;
}
