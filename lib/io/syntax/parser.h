/* What the parsers of the several syntaxes have in common. Each starts with a SyntaxParser. */
#ifndef IO_SYNTAX_PARSER_H
#define IO_SYNTAX_PARSER_H

#include "io/syntax/syntax.h"

/* How much is kept of a statement that is past the size limit. */
enum {
    SOURCE_HEAD_BYTES = 1024
};

typedef struct {
    WeirStatus (*feed)(SyntaxParser *parser, Text bytes);
    WeirStatus (*flush)(SyntaxParser *parser, bool *pending);
    WeirStatus (*finish)(SyntaxParser *parser);
    void (*release)(SyntaxParser *parser); /* all but the parser's own block */
} SyntaxMethods;

struct SyntaxParser {
    const SyntaxMethods *methods;
    SyntaxOptions options; /* with no limit left at 0, and a base that is empty rather than NULL */
    WeirStatus status;     /* the failure that stopped it */
};

/* Each gives a parser whose SyntaxParser is still to be filled in, but for `methods`; or NULL. */
SyntaxParser *lines_new(const SyntaxOptions *options);
SyntaxParser *framer_new(const SyntaxOptions *options);
SyntaxParser *rdfxml_new(const SyntaxOptions *options);

#endif
