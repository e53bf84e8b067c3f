/* Times and durations, in milliseconds. */
#ifndef WEIR_TIME_H
#define WEIR_TIME_H

#include <weir/status.h>

WEIR_BEGIN_DECLS

/* Milliseconds since 1970-01-01T00:00:00Z. */
typedef int64_t WeirTime;

/* An event's time lies within 36 million years of 1970, so that no window bound overflows. */
#define WEIR_TIME_MAX ((WeirTime)1 << 60)
#define WEIR_TIME_MIN (-WEIR_TIME_MAX)

/* Before and after every time: the progress of a stream that has not begun, or has ended. */
#define WEIR_TIME_START INT64_MIN
#define WEIR_TIME_END INT64_MAX

#define WEIR_TIME_TEXT_SIZE 40

/* What happens to the windows that are still open when the input ends. */
typedef enum {
    WEIR_AT_END_DRAIN = 0, /* time runs on until each event has been in its last window */
    WEIR_AT_END_ONCE = 1,  /* each window reports once more */
    WEIR_AT_END_STOP = 2
} WeirAtEnd;

/* Writes "1970-01-01T00:00:02.000Z" and a NUL, and returns the length. */
WEIR_API size_t weir_time_format(WeirTime time, char text[WEIR_TIME_TEXT_SIZE]);

/* Reads "PT0.5S", "P1D", "500ms" or "1h 30m". Returns NULL, or why not, in static storage. */
WEIR_API const char *weir_duration_parse(const char *text, int64_t *duration_ms);

WEIR_END_DECLS

#endif
