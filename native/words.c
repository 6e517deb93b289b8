#include "words.h"

typedef uint64_t quad __attribute__((vector_size(32), aligned(8)));

#if defined(__x86_64__) && defined(__GLIBC__)
#define WITH_AVX2_CLONE __attribute__((target_clones("avx2", "default")))
#else
#define WITH_AVX2_CLONE
#endif

WITH_AVX2_CLONE static void scan(uint64_t *out, const uint64_t *table, size_t entries, size_t words,
                                 uint64_t index) {
    for (size_t offset = 0; offset < words; offset += SCAN_WORDS) {
        quad found[SCAN_WORDS / 4] = {{0}}, distance = (quad){0} + index;
        for (size_t entry = 0; entry < entries; entry++, distance -= 1) {
            const quad mask = (quad)(distance == 0);
            const quad *row = (const quad *)(table + entry * words + offset);
            UNROLLED_FOR (i, SCAN_WORDS / 4) found[i] |= row[i] & mask;
        }
        UNROLLED_FOR (i, SCAN_WORDS / 4) ((quad *)(out + offset))[i] = found[i];
    }
}

void acc_scan_table(uint64_t *out, const uint64_t *table, size_t entries, size_t words, uint64_t index) {
    scan(out, table, entries, words, index);
}
