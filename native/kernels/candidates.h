/* Montgomery arithmetic modulo GROUP odd 256-bit candidates at once, with R = 2^RADIX_BITS. Bit i of a
 * group_mask belongs to place i. Every place must be filled, but only the first moduli.used get results.
 *
 *   moduli_set, residues_set        fill one place; the value is taken as it is
 *   residues_bit                    one bit of each value
 *   residues_swap_if                exchanges a and b in the marked places
 *   residues_square_and_double_if   x = x^2, doubled in the marked places
 *   residues_mul_add                out = a * b + c
 *   residues_square_add             x = x^2 + c
 *   residues_equal                  where a = b mod n */
#ifndef ACC_CANDIDATES_H
#define ACC_CANDIDATES_H

#include "../kernel.h"

typedef uint32_t group_mask;

#ifdef KERNEL_HAS_LANES
#include "../lanes/candidates_lanes.h"
#else
#include "candidates_words.h"
#endif

#endif
