/* The engine's own structs, and what its files call of each other.
 *
 * Nothing here is re-entered. A public call notes what happened and then settles: it runs the tasks
 * that have news, takes down what has stopped, and sweeps the dictionary. A call from inside a
 * callback only notes, and the outer call settles for it. */
#ifndef ENGINE_INTERNAL_H
#define ENGINE_INTERNAL_H

#include "engine/event.h"
#include "eval/incremental.h"
#include "eval/results.h"
#include "eval/static_view.h"
#include "flow/task.h"
#include "query/parse.h"

#include <weir/weir.h>

typedef struct QueryTask QueryTask;

struct WeirEngine {
    Memory memory; /* the root: terms, events and static data are charged to it */
    Dictionary dictionary;
    EventPool events;
    Dataset data;
    Error error;
    CustomFunctions functions;
    Table stream_names; /* an IRI to its WeirStream */
    ARRAY(WeirStream *) streams;
    ARRAY(WeirQuery *) queries; /* registered or not */
    ARRAY(QueryTask *) tasks;
    uint64_t unnamed_queries;

    WeirR2R r2r;
    WeirEntailment entailment;
    WeirAtEnd at_end;
    ParseOptions limits;
    bool keep_all_triples;
    WeirWatchFunc watch;
    void *watch_data;
    WeirFailureFunc on_failure;
    void *failure_data;

    bool busy;            /* a callback may be on the stack */
    bool has_stopped;     /* some query waits to be taken down */
    WeirQuery *evaluated; /* the query whose evaluation is under way */
    bool has_failed;      /* some query failed during this call, for this reason: */
    Error failure;
};

struct WeirStream {
    WeirEngine *engine;
    Term iri;
    Stream flow;
    Interest interest; /* of all the queries that read it */
    WeirQuery *producer;
    WeirFollowFunc follow;
    void *follow_data;
};

/* Feeds one of a task's windows. */
typedef struct {
    QueryTask *task;
    size_t index;
    WeirStream *stream;
} WindowFeeder;

/* A flow task, and the queries that it evaluates. Queries share one if they have the same windows
 * and static dataset, and all registered before its first event. */
struct QueryTask {
    WeirEngine *engine;
    Memory memory;
    Task flow;
    WindowFeeder *feeders;
    Bounds *bounds;
    Feeds feeds;
    SharedStars stars;
    ARRAY(WeirQuery *) queries;
    Term generated_at;

    StaticView view;
    bool has_seen_data;
    uint64_t data_version;
    WeirEntailment entailment;
    Schema schema; /* the one that the feeds were closed under */
    Table closure;
};

typedef enum {
    QUERY_NEW,
    QUERY_PARSED,
    QUERY_RUNNING,
    QUERY_STOPPED
} QueryState;

typedef struct {
    WeirReportFunc report; /* NULL once it has unsubscribed */
    void *data;
} Subscriber;

struct WeirQuery {
    WeirEngine *engine;
    Memory memory;
    QueryState state;
    bool freed; /* by its owner, from inside a callback */
    bool paused;
    bool replaying;
    Error error;

    WeirR2R r2r_kind;
    WeirEntailment entailment;
    uint64_t seed;
    char *base;
    Buffer source;
    Term name;

    Query algebra;
    Plan plan;
    Runtime runtime;
    R2R *r2r;
    Results results;

    QueryTask *task;
    bool has_interest; /* it is counted in its task's and its streams' interests */
    WeirStream *output;
    ARRAY(Subscriber) subscribers;
    uint64_t report_count;
    Buffer text; /* the latest that it handed out */
};

/* engine.c: a public call that can fail starts with the first, and returns through the second. */
void engine_begin(WeirEngine *engine);
WeirStatus engine_settle(WeirEngine *engine, WeirStatus status);

/* Gives a failure that has no message yet its own, which for memory names the cap. */
WeirStatus engine_explain(const WeirEngine *engine, Error *error, WeirStatus status);

/* memory_cap.c */
bool cap_may_exceed(void *owner, const Memory *account, size_t bytes);
void cap_enforce(WeirEngine *engine);

/* stream.c */
WeirStream *engine_find_stream(const WeirEngine *engine, Term iri);
WeirStream *engine_stream_of(WeirEngine *engine, Term iri);
WeirStatus stream_put_report(WeirStream *stream, const WeirReport *report);
void engine_stream_free(WeirStream *stream);

/* False if its events hold only the triples that its `interest` names. */
bool stream_keeps_all(const WeirStream *stream);

/* query.c */
WeirStatus query_require_parsed(const WeirQuery *query);
WeirStatus query_make_plan(WeirQuery *query);
WeirStatus query_require_graphs(const WeirQuery *query, const Dataset *more);
/* Makes its runtime, R2R and results. `stars` may be NULL. */
WeirStatus query_start(WeirQuery *query, const Feeds *feeds, SharedStars *stars, WeirR2S r2s);
/* One evaluation, up to but not including R2S. */
WeirStatus query_evaluate(WeirQuery *query, WeirTime now);
void query_drop_state(WeirQuery *query);
void query_destroy(WeirQuery *query);

/* registry.c */
/* As weir_query_register(), but a graph that FROM names need not be loaded. */
WeirStatus query_register(WeirQuery *query);
void query_fail(WeirQuery *query, WeirStatus status);
void registry_take_down_stopped(WeirEngine *engine);

/* query_task.c */
WeirStatus query_task_join(WeirQuery *query);
void query_task_leave(WeirQuery *query);
void query_task_run(QueryTask *task);

/* content.c */
WeirStatus content_change(void *data, Element *element, size_t part, int sign);
WeirStatus content_follow_static_data(QueryTask *task);

/* Calls `visit` with each triple of a window's latest snapshot, repeats included. */
WeirStatus content_each_triple(const QueryTask *task, size_t window,
                               WeirStatus (*visit)(void *data, const Term triple[3]), void *data);

#endif
