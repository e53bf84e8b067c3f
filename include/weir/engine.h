/* An engine holds streams, queries and static data.
 *
 * One thread at a time may use an engine and what belongs to it; engines share nothing. Queries run
 * and callbacks fire inside the call that moved time on. A callback may put events and change
 * static data, and may free any query, but not the engine.
 *
 * A pointer that you pass to an engine, stream or query may be NULL only where a comment says so.
 */
#ifndef WEIR_ENGINE_H
#define WEIR_ENGINE_H

#include <weir/allocator.h>
#include <weir/function.h>
#include <weir/graph.h>
#include <weir/time.h>

WEIR_BEGIN_DECLS

typedef struct WeirEngine WeirEngine;
typedef struct WeirQuery WeirQuery;
typedef struct WeirStream WeirStream;

typedef enum {
    WEIR_R2R_INCREMENTAL = 0, /* works on what changed */
    WEIR_R2R_RASQAL = 1       /* evaluates each window from scratch, for a part of SPARQL */
} WeirR2R;

typedef enum {
    WEIR_ENTAILMENT_NONE = 0,
    WEIR_ENTAILMENT_RDFS = 1
} WeirEntailment;

/* NULL if there is no memory. */
WEIR_API WeirEngine *weir_engine_new(void);
WEIR_API WeirEngine *weir_engine_new_with_allocator(const WeirAllocator *allocator);

/* Frees the engine's streams and queries too. Open windows do not report: finish first. */
WEIR_API void weir_engine_free(WeirEngine *engine);

/* Why the last failed call on the engine, or on one of its streams or queries, failed:
 * "3:14: expected an object after 'a'". The text lives until the next call. */
WEIR_API const char *weir_engine_error(const WeirEngine *engine);

/* These four hold for the queries made afterwards. */
WEIR_API void weir_engine_set_r2r(WeirEngine *engine, WeirR2R r2r);
WEIR_API void weir_engine_set_entailment(WeirEngine *engine, WeirEntailment entailment);
WEIR_API void weir_engine_set_max_query_bytes(WeirEngine *engine, size_t bytes); /* 1 MiB */
WEIR_API void weir_engine_set_max_nesting(WeirEngine *engine, size_t depth);     /* 256 */

/* At the cap the largest query stops, and the others go on. There is no cap at first. */
WEIR_API void weir_engine_set_max_memory(WeirEngine *engine, size_t bytes);
WEIR_API size_t weir_engine_memory_bytes(const WeirEngine *engine);

/* Windows drop the triples that no registered query can match. Keep them, from now on, if one-shot
 * queries are to read the windows. */
WEIR_API void weir_engine_set_keep_all_triples(WeirEngine *engine, bool keep);

WEIR_API void weir_engine_set_at_end(WeirEngine *engine, WeirAtEnd at_end);

/* Called as each evaluation begins, with `steps` 0, and then every few thousand rows with a higher
 * count. False cancels the evaluation and stops that query. It must not call into the engine. */
typedef bool (*WeirWatchFunc)(void *data, const WeirQuery *query, uint64_t steps);
WEIR_API void weir_engine_set_watch(WeirEngine *engine, WeirWatchFunc watch, void *data);

/* Called when a query stops with an error, which weir_query_error() gives. */
typedef void (*WeirFailureFunc)(void *data, WeirQuery *query);
WEIR_API void weir_engine_on_failure(WeirEngine *engine, WeirFailureFunc failure, void *data);

/* Lets the queries parsed afterwards call `function` by `iri`. */
WEIR_API WeirStatus weir_engine_add_function(WeirEngine *engine, const char *iri,
                                             WeirFunction function, void *data);

/* Parses and registers a continuous query: weir/query.h has the steps. `query` may be NULL. */
WEIR_API WeirStatus weir_engine_register(WeirEngine *engine, const char *text, WeirQuery **query);

/* The stream of that name, made if need be; the engine owns it. NULL if there is no memory. */
WEIR_API WeirStream *weir_engine_stream(WeirEngine *engine, const char *iri);

/* Ends every stream, so that the open windows report. */
WEIR_API WeirStatus weir_engine_finish(WeirEngine *engine);

WEIR_END_DECLS

#endif
