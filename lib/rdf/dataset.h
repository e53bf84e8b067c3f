/* Static data: a set of quads, and the names of the graphs that exist, empty or not. */
#ifndef RDF_DATASET_H
#define RDF_DATASET_H

#include "rdf/graph.h"

/* The places in a quad. Unnamed data has an UNBOUND graph. */
enum {
    SUBJECT,
    PREDICATE,
    OBJECT,
    GRAPH,
    QUAD_WIDTH
};

typedef struct {
    Dictionary *dictionary;
    Table quads; /* keys alone, whose terms it retains */
    Holds names;
    uint64_t version; /* rises with each change */
} Dataset;

Dataset dataset_make(Memory *memory, Dictionary *dictionary);
void dataset_free(Dataset *dataset);

WeirStatus dataset_add_quad(Dataset *dataset, const Term quad[QUAD_WIDTH]);
WeirStatus dataset_add_name(Dataset *dataset, Term name);

/* These change all or nothing. */
WeirStatus dataset_add_graph(Dataset *dataset, Term name, const WeirGraph *graph);
WeirStatus dataset_remove_graph(Dataset *dataset, Term name, const WeirGraph *graph);

/* O(all quads). */
void dataset_drop(Dataset *dataset, Term name);

static inline bool dataset_has_graph(const Dataset *dataset, Term name)
{
    return !name || holds_count(&dataset->names, name) > 0;
}

#endif
