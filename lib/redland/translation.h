/* A query's WHERE clause, as the SPARQL that rasqal is given.
 *
 * rasqal rewrites lexical forms and joins by value, so it never sees a term. Each variable holds a
 * handle, a blank node that stands for one term. Where a FILTER compares, one more triple pattern
 * binds a variable of its own to the term's value. The text has no constant of the user's either:
 * the triples source knows each pattern by its place in the text.
 *
 *     WINDOW :w { ?obs :value ?v } FILTER (?v > 95)
 *
 *     SELECT ?v0 ?v1 WHERE { <w:term> <w:value> ?v3 . ?v0 <w:term> ?v1 . ?v1 <w:value> ?v2 .
 *                            FILTER (?v2 > ?v3) }
 *
 * Blocks are flattened into one basic graph pattern, so that a join across windows uses sord's
 * indexes; rasqal's own join of two groups is a nested loop. An OPTIONAL does not name
 * the variables that it shares with its left side, since rasqal would bind them anew and lose the
 * left side's values: the triples source puts those values in. */
#ifndef REDLAND_TRANSLATION_H
#define REDLAND_TRANSLATION_H

#include "eval/plan/plan.h"

/* The triples that a pattern can match: the set union of some feeds. Each has a sord model. */
typedef struct {
    size_t window;    /* or SIZE_MAX */
    Term graph;       /* UNBOUND outside GRAPH */
    bool with_events; /* their names and times too */
    Terms predicates; /* those that its patterns match; UNBOUND for all */
} Source;

/* What rasqal must know of values to compare them rightly. */
enum {
    VALUE_NUMBER = 1,   /* of at most 14 digits: rasqal takes doubles that are close to be equal */
    VALUE_STRING = 2,   /* with no language and no NUL */
    VALUE_RESOURCE = 4, /* an IRI or a blank node */
    VALUE_OTHER = 8
};

/* In place of a source: the pattern's object is the value of its subject. */
#define VALUE_LOOKUP SIZE_MAX

/* One triple pattern of the text. */
typedef struct {
    size_t source;
    Slot slots[3];
    bool is_given[3];    /* a variable that an earlier pattern binds */
    bool is_written[3];  /* a variable that stands in the text */
    unsigned kinds_seen; /* the kinds of value that it has given in this evaluation */
} Lookup;

typedef LIST(Lookup *) Lookups;

typedef struct {
    const Expr *expr;
    const Lookup *operands[2];
    bool in_optional;
} Comparison;

/* One combination of UNION branches, and one query for rasqal. */
typedef struct {
    const char *text;
    const char *unfiltered_text; /* without `rasqal_filters` */
    Lookups lookups;             /* in the order of the text */
    Vars selected;
    LIST(Comparison) comparisons;
    Exprs rasqal_filters; /* those outside OPTIONAL */

    /* What is left to do to each of rasqal's solutions. */
    Patterns binds;
    Exprs other_filters;
} Branch;

typedef struct {
    LIST(Source) sources;
    LIST(Branch) branches;
} Translation;

/* For use inside workspace_run(). `scratch` is the caller's to free. */
Translation translate(Workspace *workspace, const Query *query, Buffer *scratch);

/* True if rasqal is right on the values that the comparison has met. */
bool comparison_is_trusted(const Comparison *comparison);

#endif
