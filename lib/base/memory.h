/* Counted memory. Each block is charged to an account, and to the root account above it, which has
 * the allocator and the cap. A block remembers its account, which must outlive it.
 * A NULL account is plain malloc, counted nowhere. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/status.h"

#include <weir/allocator.h>

typedef struct Memory Memory;

struct Memory {
    Memory *root;
    size_t bytes; /* of this account alone */

    /* The rest is the root's. */
    size_t total_bytes;
    size_t cap_bytes;
    bool cap_reached; /* the last refusal was the cap's, not the allocator's */
    WeirAllocator allocator;
    /* Asked at the cap. True lets the block through: the owner will make room elsewhere. */
    bool (*may_exceed)(void *owner, const Memory *account, size_t bytes);
    void *owner;
};

/* `allocator` may be NULL. */
void memory_init_root(Memory *memory, const WeirAllocator *allocator);
void memory_init_account(Memory *memory, Memory *root);

/* These give NULL on failure, and leave `block` as it was. */
void *memory_alloc(Memory *memory, size_t bytes);
void *memory_zeroed(Memory *memory, size_t count, size_t item_bytes);
void *memory_resize(Memory *memory, void *block, size_t count, size_t item_bytes);
char *memory_copy_string(Memory *memory, const char *string);
void memory_free(void *block);

/* `items` is the address of an array's pointer. Growth is geometric. */
WeirStatus memory_grow(Memory *memory, void *items, size_t *capacity, size_t needed,
                       size_t item_bytes);

#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

#define ITEM_BYTES(array) sizeof(__typeof__(*(array)->items))

/* Makes room in an ARRAY for `more` items. */
#define ARRAY_RESERVE(memory, array, more)                                                         \
    ((array)->count + (more) <= (array)->capacity                                                  \
         ? WEIR_OK                                                                                 \
         : memory_grow(memory, &(array)->items, &(array)->capacity, (array)->count + (more),       \
                       ITEM_BYTES(array)))

#define ARRAY_PUSH(memory, array, ...)                                                             \
    (ARRAY_RESERVE(memory, array, 1) == WEIR_OK                                                    \
         ? ((array)->items[(array)->count++] = (__VA_ARGS__), WEIR_OK)                             \
         : WEIR_NO_MEMORY)

/* Keeps the order of the rest. */
#define ARRAY_REMOVE(array, index)                                                                 \
    memmove((array)->items + (index), (array)->items + (index) + 1,                                \
            (--(array)->count - (index)) * ITEM_BYTES(array))

#endif
