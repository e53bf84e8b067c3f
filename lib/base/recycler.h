/* Small blocks that were just freed, kept for the next ones of their size. A window that slides
 * frees and makes the same blocks at every step. What is kept stays counted, and is bounded. */
#ifndef BASE_RECYCLER_H
#define BASE_RECYCLER_H

#include "base/memory.h"

#define RECYCLER_UNIT 16
#define RECYCLER_SIZES 24

/* A kept block would hide a use after free from AddressSanitizer. */
#ifdef __SANITIZE_ADDRESS__
#define RECYCLER_MOST_BYTES 0
#else
#define RECYCLER_MOST_BYTES ((size_t)1 << 20)
#endif

typedef struct {
    Memory *memory;
    void *kept[RECYCLER_SIZES]; /* lists, linked through each block's first word */
    size_t kept_bytes;
} Recycler;

/* Frees what is kept. The recycler can go on being used. */
void recycler_drain(Recycler *recycler);

static inline void *recycler_alloc(Recycler *recycler, size_t bytes)
{
    size_t units = (bytes + RECYCLER_UNIT - 1) / RECYCLER_UNIT;
    void **block = units < RECYCLER_SIZES ? recycler->kept[units] : NULL;
    if (!block)
        return memory_resize(recycler->memory, NULL, units, RECYCLER_UNIT);
    recycler->kept[units] = *block;
    __builtin_prefetch(*block, 1);
    recycler->kept_bytes -= units * RECYCLER_UNIT;
    return block;
}

/* `bytes` is what the block was asked for with. */
static inline void recycler_free(Recycler *recycler, void *block, size_t bytes)
{
    size_t units = (bytes + RECYCLER_UNIT - 1) / RECYCLER_UNIT;
    if (units >= RECYCLER_SIZES || recycler->kept_bytes + bytes > RECYCLER_MOST_BYTES) {
        memory_free(block);
        return;
    }
    *(void **)block = recycler->kept[units];
    recycler->kept[units] = block;
    recycler->kept_bytes += units * RECYCLER_UNIT;
}

#endif
