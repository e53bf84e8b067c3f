/* RDF terms, as plain values that point to text which someone else owns. */
#ifndef WEIR_TERM_H
#define WEIR_TERM_H

#include <weir/status.h>

#include <string.h>

WEIR_BEGIN_DECLS

typedef enum {
    WEIR_UNBOUND = 0,
    WEIR_IRI = 1,
    WEIR_BLANK = 2,
    WEIR_LITERAL = 3
} WeirTermKind;

/* All text is UTF-8. Text that Weir hands out also ends in a NUL, which `length` leaves out. */
typedef struct {
    WeirTermKind kind;
    const char *text; /* the IRI, the blank node's label, or the lexical form */
    size_t length;
    const char *datatype; /* NULL for xsd:string, and beside a language */
    const char *language; /* or NULL */
} WeirTerm;

typedef struct {
    WeirTerm subject;
    WeirTerm predicate;
    WeirTerm object;
} WeirTriple;

/* These copy nothing, and give an unbound term for no text. Within one engine, blank nodes with one
 * label are one node. */
static inline WeirTerm weir_iri(const char *iri)
{
    WeirTerm term = {iri ? WEIR_IRI : WEIR_UNBOUND, iri ? iri : "", iri ? strlen(iri) : 0, NULL,
                     NULL};
    return term;
}

static inline WeirTerm weir_blank(const char *label)
{
    WeirTerm term = weir_iri(label);
    term.kind = label ? WEIR_BLANK : WEIR_UNBOUND;
    return term;
}

static inline WeirTerm weir_literal(const char *text, const char *datatype)
{
    WeirTerm term = weir_iri(text);
    term.kind = text ? WEIR_LITERAL : WEIR_UNBOUND;
    term.datatype = datatype;
    return term;
}

static inline WeirTerm weir_language_literal(const char *text, const char *language)
{
    WeirTerm term = weir_literal(text, NULL);
    term.language = language;
    return term;
}

/* False unless `term` is a well-formed literal of a numeric XSD type. */
WEIR_API bool weir_term_number(WeirTerm term, double *value);

WEIR_END_DECLS

#endif
