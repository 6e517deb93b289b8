#ifndef ACC_SMALL_PRIMES_H
#define ACC_SMALL_PRIMES_H

#include "words.h"

/* Eratosthenes on the odd numbers: composite[i] says whether 2 i + 1 is not prime, for i < count. */
static inline void mark_odd_composites(bool *composite, size_t count) {
    memset(composite, 0, count);
    composite[0] = true;
    for (size_t p = 3; p * p / 2 < count; p += 2)
        if (!composite[p / 2])
            for (size_t i = p * p / 2; i < count; i += p) composite[i] = true;
}

#endif
