/* Scratch memory that is released at one place. Start with {0}, or {.secret = true} to have it wiped. */
#ifndef ACC_ARENA_H
#define ACC_ARENA_H

#include "runtime.h"

typedef struct {
    struct acc_block *blocks;
    bool secret;
    bool failed; /* Stays set, so that one test covers several requests. */
} acc_arena;

/* Room for count items, aligned to 64 bytes and not initialised; NULL and failed if there is none. */
void *acc_arena_take(acc_arena *arena, size_t count, size_t item_size);
#define TAKE(arena, type, count) ((type *)acc_arena_take(arena, count, sizeof(type)))

/* Releases everything. Returns ACC_ERR_MEMORY if a request failed, and otherwise status. */
ACC_MUST_USE acc_status acc_arena_close(acc_arena *arena, acc_status status);

#endif
