/* Doubles to text and back, exactly and in any locale. */
#ifndef RDF_DOUBLE_TEXT_H
#define RDF_DOUBLE_TEXT_H

#include "base/text.h"

#define DOUBLE_TEXT_SIZE 32

/* digits * 10^exponent, with no zero at the end of `digits`. */
typedef struct {
    uint64_t digits;
    int exponent;
} ShortestDigits;

/* The fewest digits that read back as `value`, which is finite and above zero.
 * With `single`, they read back as the same float. */
ShortestDigits double_shortest(double value, bool single);

/* As XPath casts to a string: "55.23", "6", "1.0E6", "-INF". No NUL. Returns the length. */
size_t double_write(char out[DOUBLE_TEXT_SIZE], double value, bool single);

/* Reads the lexical space of xsd:double or, with `single`, xsd:float. */
bool double_parse(Text text, bool single, double *value);

/* True only if double_write() gives `text` back. It is quick for the usual short numbers. */
bool double_parse_canonical(Text text, double *value);

#endif
