/* What every call that can fail returns, and what all other headers build on. */
#ifndef WEIR_STATUS_H
#define WEIR_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEIR_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define WEIR_BEGIN_DECLS extern "C" {
#define WEIR_END_DECLS }
#else
#define WEIR_BEGIN_DECLS
#define WEIR_END_DECLS
#endif

WEIR_BEGIN_DECLS

typedef enum {
    WEIR_OK = 0,
    WEIR_NO_MEMORY = 1,    /* the allocator refused, or the memory cap was reached */
    WEIR_BAD_ARGUMENT = 2, /* the call itself is wrong */
    WEIR_BAD_STATE = 3,    /* the call is right, but not now: the stream has ended, say */
    WEIR_BAD_QUERY = 4,
    WEIR_BAD_DATA = 5,
    WEIR_UNSUPPORTED = 6, /* a valid query that the chosen operator refuses */
    WEIR_LIMIT = 7,
    WEIR_NOT_FOUND = 8,
    WEIR_CONFLICT = 9, /* the name is taken, or a value changed meanwhile */
    WEIR_IO_ERROR = 10,
    WEIR_CANCELLED = 11,
    WEIR_LATE = 12,        /* the event came too late for every window, and was dropped */
    WEIR_PARTLY_LATE = 13, /* the event missed some reports, but joined the windows still open */
    WEIR_QUERY_FAILED = 14 /* the call took effect, and a query stopped during it */
} WeirStatus;

/* A few words for `status`, in static storage. Handles give fuller messages. */
WEIR_API const char *weir_status_text(WeirStatus status);

/* The library's version, such as "0.1.0", in static storage. */
WEIR_API const char *weir_version(void);

WEIR_END_DECLS

#endif
