/* The inside of a WeirGraph: one block of text, and triples of offsets into it. Having no pointers,
 * it is copied, or saved and loaded, with two moves. */
#ifndef RDF_GRAPH_H
#define RDF_GRAPH_H

#include "rdf/dictionary.h"

#include <weir/graph.h>

/* The text and a NUL stand at `at`. A language, or a TYPE_OTHER datatype, and a NUL follow them. */
typedef struct {
    uint32_t at;
    uint32_t length;
    uint16_t kind; /* WeirTermKind */
    uint16_t type; /* Datatype */
} StoredTerm;

/* Triples that follow each other may share a subject's text: equal offsets are the same term. */
typedef struct {
    StoredTerm subject;
    StoredTerm predicate;
    StoredTerm object;
} StoredTriple;

struct WeirGraph {
    Buffer text;
    ARRAY(StoredTriple) triples;
    StoredTerm name;
};

/* For a graph that is part of something else. */
WeirGraph graph_make(Memory *memory);
void graph_free(WeirGraph *graph);

/* Copies a term that is known to be valid. WEIR_LIMIT past 4 GiB of text. */
WeirStatus graph_store(WeirGraph *graph, const WeirTerm *view, StoredTerm *stored);

/* As weir_graph_add(), for terms that are known to be valid. */
WeirStatus graph_append(WeirGraph *graph, const WeirTerm *subject, const WeirTerm *predicate,
                        const WeirTerm *object);
WeirStatus graph_append_terms(WeirGraph *graph, const Term triple[3]);

static inline Text graph_text(const WeirGraph *graph, StoredTerm stored)
{
    return (Text){graph->text.bytes + stored.at, stored.length};
}

/* Fetches a small graph into the cache all at once: another processor may have filled it. */
static inline void graph_prefetch(const WeirGraph *graph)
{
    __builtin_prefetch(graph->triples.items);
    for (size_t at = 0; at < MIN(graph->text.length, 512); at += 64)
        __builtin_prefetch(graph->text.bytes + at);
}

WeirTerm graph_view(const WeirGraph *graph, StoredTerm stored);

/* UNBOUND if there is no memory. */
Term graph_intern(const WeirGraph *graph, StoredTerm stored, Dictionary *dictionary);
WeirStatus graph_intern_triple(const WeirGraph *graph, size_t index, Dictionary *dictionary,
                               Term triple[3]);

#endif
