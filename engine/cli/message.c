#include "message.h"

#include "support.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NOTES_SHOWN 10

static bool status_line_shown;
static uint64_t note_count;

void status_line_show(const char *text)
{
    (void)fprintf(stderr, "\r%s\033[K", text);
    status_line_shown = true;
}

void status_line_clear(void)
{
    if (status_line_shown)
        (void)fputs("\r\033[K", stderr);
    status_line_shown = false;
}

__attribute__((format(printf, 1, 0))) static void say_list(const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    char *line = escape_controls(text);
    status_line_clear();
    (void)fprintf(stderr, "weir: %s\n", line);
    free(line);
    free(text);
}

#define SAY_ARGUMENTS(format)                                                                      \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        say_list(format, arguments);                                                               \
        va_end(arguments);                                                                         \
    } while (0)

void say(const char *format, ...)
{
    SAY_ARGUMENTS(format);
}

ExitStatus fail(const char *format, ...)
{
    SAY_ARGUMENTS(format);
    return EXIT_ERROR;
}

ExitStatus misuse(const char *format, ...)
{
    SAY_ARGUMENTS(format);
    return EXIT_USAGE;
}

void say_reader_note(const char *message)
{
    if (++note_count <= NOTES_SHOWN + 1)
        say("note: %s", note_count <= NOTES_SHOWN ? message : "more notes are not shown");
}

void say_about(const char *kind, const char *file, const char *message)
{
    bool has_place = isdigit((unsigned char)*message) && message[strspn(message, DIGITS)] == ':';
    say("%s%s:%s%s", kind, file, has_place ? "" : " ", message);
}
