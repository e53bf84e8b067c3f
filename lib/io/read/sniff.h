/* Telling formats apart, by a file's name or by one line of it. */
#ifndef IO_READ_SNIFF_H
#define IO_READ_SNIFF_H

#include "io/read/reading.h"

/* INPUT_UNKNOWN if the extension, less any .gz, does not tell. `name` may be NULL. */
InputFormat sniff_name(const char *name);

typedef enum {
    LOOKS_EMPTY,   /* or a comment */
    LOOKS_UNCLEAR, /* a title, or a broken statement */
    LOOKS_TRIPLES, /* N-Triples, which N-Quads and TriG both read */
    LOOKS_QUADS,
    LOOKS_TRIG, /* or Turtle */
    LOOKS_XML,
    LOOKS_JSON,
    LOOKS_CELLS,
    LOOKS_TIME /* a table of one column has no separator to tell by */
} Looks;

#define SNIFF_BYTES ((size_t)1 << 16)

/* It reads only the first SNIFF_BYTES of a long line. */
Looks sniff_line(Text line);

/* The length of the first line with its end, which is LF or CR; 0 if it has not ended. */
size_t line_length(Text text);

#endif
