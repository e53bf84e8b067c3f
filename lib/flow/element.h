/* What a stream carries. Flow knows only its time and how many parts it has, and keeps one copy
 * however many windows hold it. An element type starts with this struct. */
#ifndef FLOW_ELEMENT_H
#define FLOW_ELEMENT_H

#include <weir/time.h>

typedef struct Element Element;

struct Element {
    size_t references;
    WeirTime time;
    size_t parts; /* what a SHAPE_PARTS window counts: an RDF event's triples */
    void (*destroy)(Element *element);
};

/* Stands for a part's index where the whole element is meant. */
#define WHOLE_ELEMENT SIZE_MAX

static inline void element_release(Element *element)
{
    if (--element->references == 0)
        element->destroy(element);
}

#endif
