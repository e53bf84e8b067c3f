/* Passing failures up, and putting them in words. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

#include <weir/status.h>

#include <stdarg.h>

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        WeirStatus tried_ = (call);                                                                \
        if (__builtin_expect(tried_ != WEIR_OK, 0))                                                \
            return tried_;                                                                         \
    } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, as a comparison function returns. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define PRINTF_LIKE(format_index, first_index)                                                     \
    __attribute__((format(printf, format_index, first_index)))

/* A place in a text. Both count from 1, the column in characters; line 0 is no place. */
typedef struct {
    uint32_t line;
    uint32_t column;
} Place;

#define NO_PLACE ((Place){0, 0})

/* A failure's message. It needs no memory of its own, so that it can speak of a lack of memory. */
typedef struct {
    WeirStatus status;
    char message[1024];
} Error;

/* These return `status`. A place goes before the message, as "3:14: ". */
WeirStatus error_set(Error *error, WeirStatus status, const char *format, ...) PRINTF_LIKE(3, 4);
WeirStatus error_at(Error *error, WeirStatus status, Place place, const char *format, ...)
    PRINTF_LIKE(4, 5);
WeirStatus error_vset(Error *error, WeirStatus status, Place place, const char *format,
                      va_list arguments) PRINTF_LIKE(4, 0);

/* Gives a failure that has no message yet its status's own words. */
WeirStatus error_default(Error *error, WeirStatus status);

static inline void error_clear(Error *error)
{
    error->status = WEIR_OK;
    error->message[0] = '\0';
}

#endif
