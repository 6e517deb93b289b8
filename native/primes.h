/* Searches for primes. Integers are unsigned and big-endian. */
#ifndef ACC_PRIMES_H
#define ACC_PRIMES_H

#include "runtime.h"

/* out[i] = the smallest Baillie-PSW prime at or above starts[i]. Both take 32 bytes each, and may be
 * the same buffer. ACC_ERR_RANGE unless each start is in [2^255, 2^256 - 2^193). */
ACC_MUST_USE acc_status acc_next_primes_var(uint8_t *out, const uint8_t *starts, size_t n);

/* Looks among the 2^19 numbers p = start + 24 k for the first such that p and (p - 1) / 2 have no small
 * factor and pass Fermat's test to base 2; sets *found, and writes p to out. The caller must still
 * confirm (p - 1) / 2. Both buffers take (bits + 7) / 8 bytes. ACC_ERR_RANGE unless start = 23 mod 24 has
 * exactly `bits` bits, with 64 <= bits <= 8192.
 * Timing: the tests are constant-time, but the sieve's memory accesses depend on start. */
ACC_MUST_USE acc_status acc_sieve_safe_prime(uint8_t *out, bool *found, const uint8_t *start, size_t bits);

#endif
