#include "rdf/dataset.h"

typedef ARRAY(EntryId) EntryIds;

Dataset dataset_make(Memory *memory, Dictionary *dictionary)
{
    return (Dataset){.dictionary = dictionary,
                     .quads = table_make(memory, QUAD_WIDTH, 0),
                     .names = holds_make(memory, dictionary)};
}

void dataset_free(Dataset *dataset)
{
    FOR_EACH_ENTRY (id, &dataset->quads)
        terms_release(dataset->dictionary, table_key(&dataset->quads, id), QUAD_WIDTH);
    table_free(&dataset->quads);
    holds_free(&dataset->names);
}

/* `added` is 0 if the quad was there already. */
static WeirStatus add_quad(Dataset *dataset, const Term quad[QUAD_WIDTH], EntryId *added)
{
    size_t before = dataset->quads.count;
    EntryId id = table_add(&dataset->quads, quad);
    *added = dataset->quads.count > before ? id : 0;
    if (*added) {
        terms_retain(quad, QUAD_WIDTH);
        dataset->version++;
    }
    return id ? WEIR_OK : WEIR_NO_MEMORY;
}

static void remove_quad(Dataset *dataset, EntryId id)
{
    terms_release(dataset->dictionary, table_key(&dataset->quads, id), QUAD_WIDTH);
    table_remove(&dataset->quads, id);
    dataset->version++;
}

WeirStatus dataset_add_quad(Dataset *dataset, const Term quad[QUAD_WIDTH])
{
    EntryId added = 0;
    return add_quad(dataset, quad, &added);
}

WeirStatus dataset_add_name(Dataset *dataset, Term name)
{
    if (dataset_has_graph(dataset, name))
        return WEIR_OK;
    dataset->version++;
    return holds_add(&dataset->names, name, 1);
}

static WeirStatus add_triples(Dataset *dataset, Term name, const WeirGraph *graph, EntryIds *added)
{
    TRY(ARRAY_RESERVE(dataset->quads.memory, added, graph->triples.count));
    for (size_t i = 0; i < graph->triples.count; i++) {
        Term quad[QUAD_WIDTH] = {[GRAPH] = name};
        TRY(graph_intern_triple(graph, i, dataset->dictionary, quad));
        TRY(add_quad(dataset, quad, &added->items[added->count]));
        added->count += added->items[added->count] != 0;
    }
    return dataset_add_name(dataset, name);
}

WeirStatus dataset_add_graph(Dataset *dataset, Term name, const WeirGraph *graph)
{
    EntryIds added = {0};
    WeirStatus status = add_triples(dataset, name, graph, &added);
    while (status != WEIR_OK && added.count)
        remove_quad(dataset, added.items[--added.count]);
    memory_free(added.items);
    return status;
}

WeirStatus dataset_remove_graph(Dataset *dataset, Term name, const WeirGraph *graph)
{
    /* What can fail comes first: once every term is interned, interning it again cannot. */
    Term quad[QUAD_WIDTH] = {[GRAPH] = name};
    for (size_t i = 0; i < graph->triples.count; i++)
        TRY(graph_intern_triple(graph, i, dataset->dictionary, quad));
    for (size_t i = 0; i < graph->triples.count; i++) {
        TRY(graph_intern_triple(graph, i, dataset->dictionary, quad));
        EntryId id = table_find(&dataset->quads, quad);
        if (id)
            remove_quad(dataset, id);
    }
    return WEIR_OK;
}

void dataset_drop(Dataset *dataset, Term name)
{
    FOR_EACH_ENTRY (id, &dataset->quads)
        if (table_key(&dataset->quads, id)[GRAPH] == name)
            remove_quad(dataset, id);
    EntryId id = table_find(&dataset->names.counts, &name);
    if (id) {
        table_remove(&dataset->names.counts, id);
        term_release(dataset->dictionary, name);
        dataset->version++;
    }
}
