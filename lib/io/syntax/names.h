/* The base and the prefixes of a Turtle document. A prefix is found in O(1) expected. */
#ifndef IO_SYNTAX_NAMES_H
#define IO_SYNTAX_NAMES_H

#include "base/table.h"

typedef struct {
    Buffer base;
    Table prefixes; /* by the hash of the name, or the next free number */
    Buffer resolved;
} Names;

Names names_make(void);
void names_free(Names *names);

WeirStatus names_set_base(Names *names, Text iri);
WeirStatus names_set_prefix(Names *names, Text name, Text iri);

/* Its `bytes` are NULL if the prefix is not declared. */
Text names_find_prefix(const Names *names, Text name);

/* Resolves `iri` against the base. The result lives until the next call. */
WeirStatus names_resolve(Names *names, Text *iri);

#endif
