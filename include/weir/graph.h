/* A list of triples that owns its text: an event's content, or some static data.
 * A graph belongs to no engine, so one thread may fill it and another put it on a stream. */
#ifndef WEIR_GRAPH_H
#define WEIR_GRAPH_H

#include <weir/term.h>

WEIR_BEGIN_DECLS

typedef struct WeirGraph WeirGraph;

/* NULL if there is no memory. */
WEIR_API WeirGraph *weir_graph_new(void);
WEIR_API void weir_graph_free(WeirGraph *graph);

/* Forgets the triples and the name, and keeps the memory for the next ones. */
WEIR_API void weir_graph_clear(WeirGraph *graph);

/* Copies the terms, which must not point into `graph` itself. WEIR_BAD_DATA if they make no RDF
 * triple, or hold text that is not UTF-8. */
WEIR_API WeirStatus weir_graph_add(WeirGraph *graph, WeirTerm subject, WeirTerm predicate,
                                   WeirTerm object);

/* The IRI or blank node that `GRAPH ?g` binds inside a window. Unbound at first. */
WEIR_API WeirStatus weir_graph_set_name(WeirGraph *graph, WeirTerm name);

/* Makes `graph` hold what `source` holds. */
WEIR_API WeirStatus weir_graph_assign(WeirGraph *graph, const WeirGraph *source);

/* Triples come in the order added, repeats included. Their text lives until the graph changes. */
WEIR_API size_t weir_graph_size(const WeirGraph *graph);
WEIR_API WeirTriple weir_graph_triple(const WeirGraph *graph, size_t index);
WEIR_API WeirTerm weir_graph_name(const WeirGraph *graph);

/* The bytes that its triples and their text take up. */
WEIR_API size_t weir_graph_memory_bytes(const WeirGraph *graph);

WEIR_END_DECLS

#endif
