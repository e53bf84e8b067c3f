/* A replacement for malloc. */
#ifndef WEIR_ALLOCATOR_H
#define WEIR_ALLOCATOR_H

#include <weir/status.h>

WEIR_BEGIN_DECLS

/* Weir copies the struct. `data` must outlive whatever was made with it. */
typedef struct {
    size_t size; /* sizeof(WeirAllocator) */
    void *data;
    /* As realloc: `block` may be NULL, and NULL means failure. `bytes` is never 0. */
    void *(*reallocate)(void *data, void *block, size_t bytes);
    void (*release)(void *data, void *block);
} WeirAllocator;

WEIR_END_DECLS

#endif
