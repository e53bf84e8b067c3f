/* RSP-QL, with all of SPARQL 1.1's query grammar, and the dialects of C-SPARQL and CQELS. */
#ifndef QUERY_PARSE_H
#define QUERY_PARSE_H

#include "query/algebra.h"

#define DEFAULT_MAX_QUERY_BYTES ((size_t)1 << 20)
#define DEFAULT_MAX_NESTING 256

/* Planning is quadratic in these, and recursive in the last. */
#define MAX_VARIABLES 4096
#define MAX_PATTERNS 4096
#define MAX_WINDOWS 256
#define MAX_EXPRESSION_HEIGHT 2048

/* Prefixes and the base may make a query's IRIs this many times as long as its text may be. */
#define MAX_IRI_EXPANSION 64

typedef struct {
    const char *base; /* or NULL */
    size_t max_bytes;
    size_t max_nesting;
} ParseOptions;

/* Fills a query from query_make(). Whether or not it succeeds, the caller frees the query. */
WeirStatus query_parse(Query *query, Text text, const ParseOptions *options, Error *error);

#endif
