/* Resolving IRI references (RFC 3986, 5.2), and the characters of Turtle's and SPARQL's names. */
#ifndef RDF_IRI_H
#define RDF_IRI_H

#include "base/text.h"

bool iri_has_scheme(Text iri);

/* Appends `reference`, resolved against `base`; as it is, if it is absolute or `base` is empty.
 * Neither may point into `out`. */
void iri_resolve(Buffer *out, Text base, Text reference);

/* True for a byte that may stand between < and > unescaped. */
static inline bool iri_allows(char c)
{
    return (uint8_t)c > ' ' && c != '<' && c != '>' && c != '"' && c != '{' && c != '}' &&
           c != '|' && c != '^' && c != '`' && c != '\\';
}

/* The productions of these names, for a code point. */
bool is_pn_chars_base(uint32_t c);
bool is_pn_chars(uint32_t c);

#endif
