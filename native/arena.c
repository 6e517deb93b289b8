#include "arena.h"
#include <openssl/crypto.h>
#include <stdlib.h>

enum { ALIGNMENT = 64 };

struct acc_block {
    struct acc_block *next;
    size_t size;
};

void *acc_arena_take(acc_arena *arena, size_t count, size_t item_size) {
    const size_t overhead = sizeof(struct acc_block) + ALIGNMENT;
    size_t size;
    struct acc_block *block = NULL;
    if (!__builtin_mul_overflow(count, item_size, &size) && size < SIZE_MAX - overhead)
        block = malloc(size + overhead);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    *block = (struct acc_block){arena->blocks, size + overhead};
    arena->blocks = block;
    char *start = (char *)(block + 1);
    return start + -(uintptr_t)start % ALIGNMENT;
}

acc_status acc_arena_close(acc_arena *arena, acc_status status) {
    while (arena->blocks) {
        struct acc_block *block = arena->blocks;
        arena->blocks = block->next;
        if (arena->secret) OPENSSL_cleanse(block, block->size);
        free(block);
    }
    return arena->failed ? ACC_ERR_MEMORY : status;
}
