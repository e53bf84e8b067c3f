/* The dictionary gives each term that is not inline one entry. Interning is O(length).
 *
 * A new term has no reference. It lives until the next dictionary_sweep(), and past it only while
 * it is retained. The engine sweeps between evaluations, so whatever is made or released during one
 * stays readable until its reports are out, and on an endless stream memory levels off. */
#ifndef RDF_DICTIONARY_H
#define RDF_DICTIONARY_H

#include "base/recycler.h"
#include "base/table.h"
#include "rdf/term.h"

typedef struct {
    Memory *memory;
    uint64_t seed;   /* it differs between runs, so that no input can be made to collide */
    Recycler blocks; /* for entries, and for whatever else comes and goes with them */
    /* The slots, with linear probing. The hashes stand apart, and 0 marks a free one, so that a
     * search for a new term reads little memory. */
    uint32_t *hashes;
    TermEntry **entries;
    size_t slot_count;
    size_t count;
    TermEntry *unused; /* entries whose references fell to 0; some may have risen since */
} Dictionary;

/* Allocates nothing. */
void dictionary_init(Dictionary *dictionary, Memory *memory);
void dictionary_free(Dictionary *dictionary);
void dictionary_sweep(Dictionary *dictionary);

/* These give UNBOUND only if there is no memory. Language tags are put in lower case. */
Term intern_iri(Dictionary *dictionary, Text iri);
Term intern_blank(Dictionary *dictionary, Text label);
Term intern_typed(Dictionary *dictionary, Text text, Datatype type); /* a known type */
Term intern_literal(Dictionary *dictionary, Text text, Text datatype);
Term intern_language_string(Dictionary *dictionary, Text text, Text language);
Term intern_number(Dictionary *dictionary, Number number);
Term intern_moment(Dictionary *dictionary, Moment moment, Datatype type);
Term intern_duration(Dictionary *dictionary, Duration duration, Datatype type);
Term intern_view(Dictionary *dictionary, WeirTerm view); /* a bound one */

/* UNBOUND if the dictionary does not have it. */
Term dictionary_find_iri(const Dictionary *dictionary, Text iri);

static inline Term term_retain(Term term)
{
    if (term_has_entry(term))
        term_entry(term)->references++;
    return term;
}

static inline void term_release(Dictionary *dictionary, Term term)
{
    if (!term_has_entry(term))
        return;
    TermEntry *entry = term_entry(term);
    if (--entry->references == 0 && !entry->listed_unused) {
        entry->listed_unused = true;
        entry->next_unused = dictionary->unused;
        dictionary->unused = entry;
    }
}

static inline void terms_retain(const Term *terms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        term_retain(terms[i]);
}

static inline void terms_release(Dictionary *dictionary, const Term *terms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        term_release(dictionary, terms[i]);
}

/* Counted references to terms, for an owner that has no other record of what to release. */
typedef struct {
    Dictionary *dictionary;
    Table counts;
} Holds;

Holds holds_make(Memory *memory, Dictionary *dictionary);
void holds_free(Holds *holds);
WeirStatus holds_add(Holds *holds, Term term, int64_t weight);

/* How often it is held. Inline terms need no holding, and give 0. */
int64_t holds_count(const Holds *holds, Term term);

#endif
