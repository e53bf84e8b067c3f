/* How a task turns a channel into a relation (S2R). These are RSP-QL's windows, on the same code.
 */
#ifndef WEIR_WINDOW_H
#define WEIR_WINDOW_H

#include <weir/time.h>

WEIR_BEGIN_DECLS

/* A type of relation: what a window's content is kept in, and what an operator makes. */
typedef struct {
    size_t size; /* sizeof(WeirRelationType) */
    void *data;
    void *(*make)(void *data); /* an empty relation; NULL if there is no memory */
    void (*destroy)(void *relation);
    /* For a window's content. The element stays at its address while it is in the relation. */
    WeirStatus (*add)(void *relation, const void *element, WeirTime time);
    /* May be NULL: a content that only accumulates is made anew whenever an element leaves. */
    void (*remove)(void *relation, const void *element, WeirTime time);
} WeirRelationType;

typedef enum {
    WEIR_WINDOW_RANGE = 0,    /* the last `range` ms, closing every `step` ms from `origin` */
    WEIR_WINDOW_ELEMENTS = 1, /* the last `range` elements, closing at every `step`-th */
    WEIR_WINDOW_PARTS = 2,    /* the same, but it counts and holds the elements' parts */
    WEIR_WINDOW_SESSION = 3,  /* closes after a gap of `range` ms */
    WEIR_WINDOW_ALL = 4       /* everything, closing every `step` ms, or else once at the end */
} WeirWindowShape;

/* When a window reports: any of these, joined by |. */
enum {
    WEIR_REPORT_ON_WINDOW_CLOSE = 1, /* the default, where nothing else names an instant */
    WEIR_REPORT_ON_CONTENT_CHANGE = 2,
    WEIR_REPORT_PERIODIC = 4,
    WEIR_REPORT_NON_EMPTY_CONTENT = 8 /* withholds the reports of an empty content */
};

/* The times from `open` up to but not including `close`. */
typedef struct {
    WeirTime open;
    WeirTime close;
} WeirInterval;

/* Set `size`, `content` and what you need, and leave the rest 0. */
typedef struct {
    size_t size; /* sizeof(WeirWindow) */
    const WeirRelationType *content;

    WeirWindowShape shape;
    int64_t range;
    int64_t step; /* `range` by default, so that the window tumbles */
    WeirTime origin;

    unsigned report;
    int64_t period_ms; /* of WEIR_REPORT_PERIODIC */
    /* WEIR_REPORT_ON_CONTENT_CHANGE reports every so many elements; with 0, once a millisecond. */
    int64_t batch;

    /* The functions below get `data`, and must not call into the program. */
    void *data;

    /* A filtering content: false keeps an element out, though counts, sessions and report policies
     * still see it. It is asked again when the element leaves, and must answer the same. */
    bool (*keep)(void *data, const void *element);

    /* A window operator of your own, in place of shape, range and step: gives the first window to
     * close after `time`. Windows may overlap or leave gaps. It is asked of any time, in any order,
     * and a later time must never get an earlier open or close. */
    WeirInterval (*scope)(void *data, WeirTime time);

    /* A report policy of your own. `trigger` sees each element that arrives, and true reports at
     * once; it takes the place of WEIR_REPORT_ON_CONTENT_CHANGE. `approve` sees the content that
     * any policy is about to report, and false withholds the report. */
    bool (*trigger)(void *data, const void *element, WeirTime time);
    bool (*approve)(void *data, const void *content, WeirTime time);
} WeirWindow;

WEIR_END_DECLS

#endif
