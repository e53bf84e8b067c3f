/* A caller's struct starts with its own size, so that a later version can add members. */
#ifndef FLOW_SIZED_H
#define FLOW_SIZED_H

#include "base/status.h"

#include <string.h>

/* Copies it to `*copy`. Members that the caller's lacks, or all if it is NULL, are zeroed. */
#define COPY_SIZED(copy, given) copy_sized(copy, sizeof *(copy), given)

static inline void copy_sized(void *copy, size_t bytes, const void *given)
{
    memset(copy, 0, bytes);
    if (given)
        memcpy(copy, given, MIN(*(const size_t *)given, bytes));
}

#endif
