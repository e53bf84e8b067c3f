#include "base/status.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

const char *weir_status_text(WeirStatus status)
{
    static const char *const texts[] = {
        [WEIR_OK] = "no error",
        [WEIR_NO_MEMORY] = "out of memory",
        [WEIR_BAD_ARGUMENT] = "bad argument",
        [WEIR_BAD_STATE] = "not possible at this point",
        [WEIR_BAD_QUERY] = "bad query",
        [WEIR_BAD_DATA] = "bad data",
        [WEIR_UNSUPPORTED] = "not supported",
        [WEIR_LIMIT] = "past a limit",
        [WEIR_NOT_FOUND] = "not found",
        [WEIR_CONFLICT] = "conflict",
        [WEIR_IO_ERROR] = "input or output failed",
        [WEIR_CANCELLED] = "cancelled",
        [WEIR_LATE] = "late event",
        [WEIR_PARTLY_LATE] = "partly late event",
        [WEIR_QUERY_FAILED] = "a query stopped",
    };
    return (size_t)status < COUNT_OF(texts) ? texts[status] : "unknown status";
}

const char *weir_version(void)
{
    return WEIR_VERSION;
}

WeirStatus error_vset(Error *error, WeirStatus status, Place place, const char *format,
                      va_list arguments)
{
    char message[sizeof error->message]; /* the arguments may point into the old message */
    int at =
        place.line ? snprintf(message, sizeof message, "%u:%u: ", place.line, place.column) : 0;
    (void)vsnprintf(message + at, sizeof message - (size_t)at, format, arguments);

    /* A message that was cut short must not end in half a character. */
    size_t length = text_valid_length(text_of(message));
    memcpy(error->message, message, length);
    error->message[length] = '\0';
    error->status = status;
    return status;
}

WeirStatus error_set(Error *error, WeirStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_vset(error, status, NO_PLACE, format, arguments);
    va_end(arguments);
    return status;
}

WeirStatus error_at(Error *error, WeirStatus status, Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_vset(error, status, place, format, arguments);
    va_end(arguments);
    return status;
}

WeirStatus error_default(Error *error, WeirStatus status)
{
    if (status != WEIR_OK && error->status != status)
        error_set(error, status, "%s", weir_status_text(status));
    return status;
}
