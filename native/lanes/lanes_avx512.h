/* The operations of lanes_plain.h in AVX-512 with IFMA. Included by lanes.h. */
#include <immintrin.h>

INLINE lanes add_low(lanes sum, lanes a, lanes b) {
    return (lanes)_mm512_madd52lo_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

INLINE lanes add_high(lanes sum, lanes a, lanes b) {
    return (lanes)_mm512_madd52hi_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

INLINE lanes lanes_select(lane_mask mask, lanes chosen, lanes otherwise) {
    return (lanes)_mm512_mask_mov_epi64((__m512i)otherwise, mask, (__m512i)chosen);
}

INLINE lane_mask lanes_greater(lanes a, lanes b) {
    return _mm512_cmpgt_epu64_mask((__m512i)a, (__m512i)b);
}

INLINE lane_mask lanes_equal(lanes a, lanes b) {
    return _mm512_cmpeq_epu64_mask((__m512i)a, (__m512i)b);
}

INLINE lanes lanes_permute(lanes low, lanes high, lanes indices) {
    return (lanes)_mm512_permutex2var_epi64((__m512i)low, (__m512i)indices, (__m512i)high);
}

/* Interleaves single lanes, and then pairs of lanes twice over. */
INLINE void lanes_transpose(lanes rows[LANES]) {
    __m512i from[LANES], to[LANES];
    UNROLLED_FOR (i, LANES / 2) {
        from[i] = _mm512_unpacklo_epi64((__m512i)rows[2 * i], (__m512i)rows[2 * i + 1]);
        from[i + 4] = _mm512_unpackhi_epi64((__m512i)rows[2 * i], (__m512i)rows[2 * i + 1]);
    }
    UNROLLED_FOR (round, 2) {
        UNROLLED_FOR (i, LANES / 2) {
            to[i] = _mm512_shuffle_i64x2(from[2 * i], from[2 * i + 1], _MM_SHUFFLE(2, 0, 2, 0));
            to[i + 4] = _mm512_shuffle_i64x2(from[2 * i], from[2 * i + 1], _MM_SHUFFLE(3, 1, 3, 1));
        }
        UNROLLED_FOR (i, LANES) from[i] = to[i];
    }
    UNROLLED_FOR (i, LANES) rows[i] = (lanes)from[i];
}

INLINE lanes lanes_load(const uint64_t *words, int count) {
    return (lanes)_mm512_maskz_loadu_epi64((lane_mask)((1 << count) - 1), words);
}

INLINE void lanes_settle(lanes *value) {
    __asm__ volatile("" : "+v"(*value));
}
