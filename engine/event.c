#include "engine/event.h"

static void destroy(Element *element)
{
    Event *event = (Event *)element;
    Dictionary *dictionary = event->pool->dictionary;
    for (size_t i = 0; i < element->parts; i++)
        terms_release(dictionary, event->triples[i], 3);
    term_release(dictionary, event->name);
    term_release(dictionary, event->stamp);
    event->pool->count--;
    event->pool->bytes -= event->bytes;
    memory_free(event);
}

static Event *new_event(EventPool *pool, size_t capacity, size_t text_bytes, WeirTime time)
{
    size_t bytes = sizeof(Event) + capacity * sizeof(Term[3]);
    Event *event = memory_alloc(pool->dictionary->memory, bytes);
    if (!event)
        return NULL;
    *event = (Event){{.references = 1, .time = time, .destroy = destroy},
                     pool,
                     bytes + text_bytes,
                     UNBOUND,
                     UNBOUND};
    pool->count++;
    pool->bytes += event->bytes;
    return event;
}

static void add_triple(Event *event, const Term triple[3])
{
    Term *added = event->triples[event->element.parts++];
    for (size_t i = 0; i < 3; i++)
        added[i] = term_retain(triple[i]);
}

static bool add_wanted(Event *event, const WeirGraph *graph, const Interest *interest)
{
    Dictionary *dictionary = event->pool->dictionary;
    Term triple[3] = {0};
    uint32_t subject_at = 0;
    for (size_t i = 0; i < graph->triples.count; i++) {
        const StoredTriple *stored = &graph->triples.items[i];
        Text predicate = graph_text(graph, stored->predicate);
        if (interest) {
            triple[PREDICATE] = dictionary_find_iri(dictionary, predicate);
            if (!triple[PREDICATE] || !interest_in(interest, triple[PREDICATE]))
                continue;
        } else {
            triple[PREDICATE] = intern_iri(dictionary, predicate);
        }
        if (!triple[SUBJECT] || stored->subject.at != subject_at)
            triple[SUBJECT] = graph_intern(graph, stored->subject, dictionary);
        subject_at = stored->subject.at;
        triple[OBJECT] = graph_intern(graph, stored->object, dictionary);
        if (!triple[SUBJECT] || !triple[PREDICATE] || !triple[OBJECT])
            return false;
        add_triple(event, triple);
    }
    return true;
}

Event *event_from_graph(EventPool *pool, const WeirGraph *graph, const Interest *interest,
                        WeirTime time)
{
    Event *event = new_event(pool, graph->triples.count, graph->text.length / 2, time);
    if (event && !add_wanted(event, graph, interest)) {
        element_release(&event->element);
        return NULL;
    }
    return event;
}

Event *event_from_terms(EventPool *pool, const Term *triples, size_t count, WeirTime time)
{
    Event *event = new_event(pool, count, 0, time);
    for (size_t i = 0; event && i < count; i++)
        add_triple(event, triples + 3 * i);
    return event;
}

WeirStatus event_set_name(Event *event, Term name)
{
    event->name = term_retain(name);
    event->stamp = term_retain(intern_moment(event->pool->dictionary,
                                             moment_of_time(event->element.time), TYPE_DATE_TIME));
    return event->name && event->stamp ? WEIR_OK : WEIR_NO_MEMORY;
}
