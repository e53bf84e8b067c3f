/* An engine's static data. A change shows from each query's next evaluation on.
 * `name` is a graph's IRI or blank node; an unbound term stands for the unnamed data. */
#ifndef WEIR_DATA_H
#define WEIR_DATA_H

#include <weir/engine.h>

WEIR_BEGIN_DECLS

#define WEIR_DEFAULT_GRAPH (weir_iri(NULL))

/* Adds all of the triples or none, and makes the graph exist even if there are none. */
WEIR_API WeirStatus weir_data_add(WeirEngine *engine, WeirTerm name, const WeirGraph *triples);
WEIR_API WeirStatus weir_data_remove(WeirEngine *engine, WeirTerm name, const WeirGraph *triples);

/* These give WEIR_NOT_FOUND for a named graph that does not exist. */
WEIR_API WeirStatus weir_data_drop(WeirEngine *engine, WeirTerm name);
WEIR_API WeirStatus weir_data_get(WeirEngine *engine, WeirTerm name, WeirGraph *triples);

WEIR_END_DECLS

#endif
