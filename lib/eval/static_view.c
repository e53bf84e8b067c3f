#include "eval/static_view.h"

typedef struct {
    const StaticView *view;
    const Schema *schema;
    Feeds *feeds;
    Dataset next;
    Table closure;
} Update;

WeirStatus static_view_init(StaticView *view, Memory *memory, const Query *query)
{
    *view = (StaticView){.seen = dataset_make(memory, query->terms.dictionary)};
    for (size_t i = 0; i < query->from.count; i++) {
        TRY(ARRAY_PUSH(memory, &view->from, query->from.items[i]));
        term_retain(query->from.items[i].iri);
    }
    return WEIR_OK;
}

void static_view_free(StaticView *view)
{
    for (size_t i = 0; i < view->from.count; i++)
        term_release(view->seen.dictionary, view->from.items[i].iri);
    memory_free(view->from.items);
    dataset_free(&view->seen);
    *view = (StaticView){0};
}

bool static_view_serves(const StaticView *view, const Query *query)
{
    bool same = view->from.count == query->from.count;
    for (size_t i = 0; i < view->from.count && same; i++)
        same = view->from.items[i].iri == query->from.items[i].iri &&
               view->from.items[i].named == query->from.items[i].named;
    return same;
}

static bool is_listed(const StaticView *view, Term graph, bool named)
{
    for (size_t i = 0; i < view->from.count; i++)
        if (view->from.items[i].named == named && (!graph || view->from.items[i].iri == graph))
            return true;
    return false;
}

static bool is_in_default_graph(const StaticView *view, Term graph)
{
    return graph ? is_listed(view, graph, false) : !is_listed(view, UNBOUND, false);
}

static bool is_named_graph(const StaticView *view, Term graph)
{
    return graph && (!view->from.count || is_listed(view, graph, true));
}

static Feed *feed_for(Feeds *feeds, Term graph)
{
    return &feeds->items[graph ? FEED_NAMED_GRAPHS : FEED_DEFAULT_GRAPH];
}

static WeirStatus see_in(Update *update, const Term triple[3], Term graph)
{
    if (!interest_in(&feed_for(update->feeds, graph)->interest, triple[PREDICATE]))
        return WEIR_OK;
    return dataset_add_quad(&update->next, (Term[]){triple[0], triple[1], triple[2], graph});
}

static WeirStatus see(Update *update, const Term triple[3], Term graph)
{
    if (is_in_default_graph(update->view, graph))
        TRY(see_in(update, triple, UNBOUND));
    return is_named_graph(update->view, graph) ? see_in(update, triple, graph) : WEIR_OK;
}

static WeirStatus see_source(Update *update, const Dataset *source)
{
    FOR_EACH_ENTRY (id, &source->quads) {
        const Term *quad = table_key(&source->quads, id);
        if (!update->schema) {
            TRY(see(update, quad, quad[GRAPH]));
            continue;
        }
        TRY(schema_entail(update->schema, quad, &update->closure));
        FOR_EACH_ENTRY (entailed, &update->closure)
            TRY(see(update, table_key(&update->closure, entailed), quad[GRAPH]));
    }
    FOR_EACH_ENTRY (id, &source->names.counts)
        if (is_named_graph(update->view, *table_key(&source->names.counts, id)))
            TRY(dataset_add_name(&update->next, *table_key(&source->names.counts, id)));
    return WEIR_OK;
}

/* Feeds what `some` has and `other` lacks. */
static WeirStatus feed_difference(const Dataset *some, const Dataset *other, int sign, Feeds *feeds)
{
    FOR_EACH_ENTRY (id, &some->quads) {
        const Term *quad = table_key(&some->quads, id);
        if (!table_find(&other->quads, quad))
            TRY(feed_add(feed_for(feeds, quad[GRAPH]), quad, quad[GRAPH], UNBOUND, sign));
    }
    FOR_EACH_ENTRY (id, &some->names.counts) {
        Term name = *table_key(&some->names.counts, id);
        if (!dataset_has_graph(other, name))
            TRY(feed_add(&feeds->items[FEED_GRAPH_NAMES], (Term[3]){0}, name, UNBOUND, sign));
    }
    return WEIR_OK;
}

WeirStatus static_view_update(StaticView *view, const Dataset *const *sources, size_t source_count,
                              const Schema *schema, Feeds *feeds)
{
    bool wanted = false;
    for (FeedId feed = 0; feed < STATIC_FEEDS; feed++)
        wanted = wanted || interest_in_any(&feeds->items[feed].interest);
    if (!wanted)
        return WEIR_OK;

    Memory *memory = view->seen.quads.memory;
    Update update = {view, schema, feeds, dataset_make(memory, view->seen.dictionary),
                     table_make(memory, 3, 0)};
    WeirStatus status = WEIR_OK;
    for (size_t i = 0; i < source_count && status == WEIR_OK; i++)
        status = see_source(&update, sources[i]);
    if (status == WEIR_OK)
        status = feed_difference(&view->seen, &update.next, -1, feeds);
    if (status == WEIR_OK)
        status = feed_difference(&update.next, &view->seen, 1, feeds);
    table_free(&update.closure);
    dataset_free(&view->seen);
    view->seen = update.next;
    return status;
}
