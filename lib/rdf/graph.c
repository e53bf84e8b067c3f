#include "rdf/graph.h"

WeirGraph graph_make(Memory *memory)
{
    return (WeirGraph){.text = {.memory = memory}};
}

void graph_free(WeirGraph *graph)
{
    buffer_free(&graph->text);
    memory_free(graph->triples.items);
    *graph = graph_make(graph->text.memory);
}

WeirGraph *weir_graph_new(void)
{
    return memory_zeroed(NULL, 1, sizeof(WeirGraph));
}

void weir_graph_free(WeirGraph *graph)
{
    if (graph)
        graph_free(graph);
    memory_free(graph);
}

void weir_graph_clear(WeirGraph *graph)
{
    buffer_clear(&graph->text);
    graph->triples.count = 0;
    graph->name = (StoredTerm){0};
}

/* The literal's type, and the text that must follow it, if any. */
static inline Datatype literal_type(const WeirTerm *view, Text *tag)
{
    if (view->language) {
        *tag = text_of(view->language);
        return TYPE_LANG_STRING;
    }
    if (!view->datatype)
        return TYPE_STRING;
    Text iri = text_of(view->datatype);
    Datatype type = datatype_of_iri(iri);
    if (type != TYPE_OTHER && type != TYPE_LANG_STRING)
        return type;
    *tag = iri;
    return TYPE_OTHER;
}

/* Room for `bytes` of text. */
static inline WeirStatus reserve_text(WeirGraph *graph, size_t bytes)
{
    if (graph->text.length + bytes > UINT32_MAX)
        return WEIR_LIMIT;
    if (buffer_reserve(&graph->text, bytes))
        return WEIR_OK;
    graph->text.failed = false;
    return WEIR_NO_MEMORY;
}

HOT StoredTerm put_text(WeirGraph *graph, Text text, WeirTermKind kind, Datatype type)
{
    size_t at = graph->text.length;
    *text_copy_to(graph->text.bytes + at, text) = '\0';
    graph->text.length = at + text.length + 1;
    return (StoredTerm){(uint32_t)at, (uint32_t)text.length, (uint16_t)kind, (uint16_t)type};
}

static inline Text text_of_view(const WeirTerm *view)
{
    return (Text){view->text, view->length};
}

HOT WeirStatus store(WeirGraph *graph, const WeirTerm *view, StoredTerm *stored)
{
    Text tag = {NULL, 0};
    Datatype type = view->kind == WEIR_LITERAL ? literal_type(view, &tag) : TYPE_NONE;
    TRY(reserve_text(graph, view->length + tag.length + 2));
    *stored = put_text(graph, text_of_view(view), view->kind, type);
    if (tag.bytes)
        put_text(graph, tag, view->kind, type);
    return WEIR_OK;
}

WeirStatus graph_store(WeirGraph *graph, const WeirTerm *view, StoredTerm *stored)
{
    return store(graph, view, stored);
}

WeirStatus graph_append(WeirGraph *graph, const WeirTerm *subject, const WeirTerm *predicate,
                        const WeirTerm *object)
{
    TRY(ARRAY_RESERVE(graph->text.memory, &graph->triples, 1));
    TRY(reserve_text(graph, subject->length + predicate->length + 2));
    StoredTriple *triple = &graph->triples.items[graph->triples.count];
    if (graph->triples.count && triple[-1].subject.kind == subject->kind &&
        text_equal(graph_text(graph, triple[-1].subject), text_of_view(subject)))
        triple->subject = triple[-1].subject;
    else
        triple->subject = put_text(graph, text_of_view(subject), subject->kind, TYPE_NONE);
    triple->predicate = put_text(graph, text_of_view(predicate), WEIR_IRI, TYPE_NONE);
    TRY(store(graph, object, &triple->object));
    graph->triples.count++;
    return WEIR_OK;
}

WeirStatus graph_append_terms(WeirGraph *graph, const Term triple[3])
{
    TermScratch scratch; /* only the object can be inline */
    WeirTerm subject = term_view(triple[0], &scratch);
    WeirTerm predicate = term_view(triple[1], &scratch);
    WeirTerm object = term_view(triple[2], &scratch);
    return graph_append(graph, &subject, &predicate, &object);
}

WeirStatus weir_graph_add(WeirGraph *graph, WeirTerm subject, WeirTerm predicate, WeirTerm object)
{
    if (subject.kind == WEIR_LITERAL || predicate.kind != WEIR_IRI ||
        !term_view_is_whole(&subject) || !term_view_is_whole(&predicate) ||
        !term_view_is_whole(&object))
        return WEIR_BAD_DATA;
    bool is_ascii = text_is_ascii(text_of_view(&subject)) &&
                    text_is_ascii(text_of_view(&predicate)) && text_is_ascii(text_of_view(&object));
    if (!is_ascii && !(term_view_is_valid(subject) && term_view_is_valid(predicate) &&
                       term_view_is_valid(object)))
        return WEIR_BAD_DATA;
    size_t start = graph->text.length;
    TRY(graph_append(graph, &subject, &predicate, &object));
    /* A known datatype needs no check, and only now is it clear which are known. */
    if (graph->triples.items[graph->triples.count - 1].object.type != TYPE_OTHER ||
        term_view_is_valid(object))
        return WEIR_OK;
    graph->text.length = start;
    graph->triples.count--;
    return WEIR_BAD_DATA;
}

WeirStatus weir_graph_set_name(WeirGraph *graph, WeirTerm name)
{
    if (name.kind == WEIR_UNBOUND) {
        graph->name = (StoredTerm){0};
        return WEIR_OK;
    }
    if (name.kind == WEIR_LITERAL || !term_view_is_valid(name))
        return WEIR_BAD_DATA;
    return graph_store(graph, &name, &graph->name);
}

WeirStatus weir_graph_assign(WeirGraph *graph, const WeirGraph *source)
{
    if (graph == source)
        return WEIR_OK;
    weir_graph_clear(graph);
    TRY(ARRAY_RESERVE(graph->text.memory, &graph->triples, source->triples.count));
    buffer_append(&graph->text, (Text){source->text.bytes, source->text.length});
    if (graph->text.failed) {
        weir_graph_clear(graph);
        return WEIR_NO_MEMORY;
    }
    if (source->triples.count)
        memcpy(graph->triples.items, source->triples.items,
               source->triples.count * sizeof(StoredTriple));
    graph->triples.count = source->triples.count;
    graph->name = source->name;
    return WEIR_OK;
}

static const char *tag_of(const WeirGraph *graph, StoredTerm stored)
{
    return graph->text.bytes + stored.at + stored.length + 1;
}

WeirTerm graph_view(const WeirGraph *graph, StoredTerm stored)
{
    if (stored.kind == WEIR_UNBOUND)
        return weir_iri(NULL);
    WeirTerm view = {(WeirTermKind)stored.kind, graph->text.bytes + stored.at, stored.length, NULL,
                     NULL};
    if (stored.type == TYPE_LANG_STRING)
        view.language = tag_of(graph, stored);
    else if (stored.type == TYPE_OTHER)
        view.datatype = tag_of(graph, stored);
    else if (stored.type > TYPE_LANG_STRING)
        view.datatype = datatype_iri((Datatype)stored.type).bytes;
    return view;
}

Term graph_intern(const WeirGraph *graph, StoredTerm stored, Dictionary *dictionary)
{
    if (stored.kind == WEIR_IRI)
        return intern_iri(dictionary, graph_text(graph, stored));
    if (stored.type > TYPE_LANG_STRING)
        return intern_typed(dictionary, graph_text(graph, stored), (Datatype)stored.type);
    return intern_view(dictionary, graph_view(graph, stored));
}

WeirStatus graph_intern_triple(const WeirGraph *graph, size_t index, Dictionary *dictionary,
                               Term triple[3])
{
    const StoredTriple *stored = &graph->triples.items[index];
    triple[0] = graph_intern(graph, stored->subject, dictionary);
    triple[1] = graph_intern(graph, stored->predicate, dictionary);
    triple[2] = graph_intern(graph, stored->object, dictionary);
    return triple[0] && triple[1] && triple[2] ? WEIR_OK : WEIR_NO_MEMORY;
}

size_t weir_graph_size(const WeirGraph *graph)
{
    return graph->triples.count;
}

WeirTriple weir_graph_triple(const WeirGraph *graph, size_t index)
{
    StoredTriple stored = {0};
    if (index < graph->triples.count)
        stored = graph->triples.items[index];
    return (WeirTriple){graph_view(graph, stored.subject), graph_view(graph, stored.predicate),
                        graph_view(graph, stored.object)};
}

WeirTerm weir_graph_name(const WeirGraph *graph)
{
    return graph_view(graph, graph->name);
}

size_t weir_graph_memory_bytes(const WeirGraph *graph)
{
    return graph->text.length + graph->triples.count * sizeof(StoredTriple);
}
