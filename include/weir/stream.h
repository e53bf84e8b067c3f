/* A stream of events: RDF graphs with a time. */
#ifndef WEIR_STREAM_H
#define WEIR_STREAM_H

#include <weir/engine.h>

WEIR_BEGIN_DECLS

WEIR_API const char *weir_stream_iri(const WeirStream *stream);

/* Progress is the greatest event time less this; 0 at first. Events wait for progress. */
WEIR_API WeirStatus weir_stream_set_lateness(WeirStream *stream, int64_t lateness_ms);

/* With manual progress, events advance nothing: only weir_stream_advance() does. */
WEIR_API void weir_stream_set_manual_progress(WeirStream *stream, bool manual);

/* Copies an event in, and runs the queries that it sets off. After WEIR_LATE, WEIR_PARTLY_LATE
 * and WEIR_QUERY_FAILED the stream goes on. After any other failure it has not taken the event. */
WEIR_API WeirStatus weir_stream_put(WeirStream *stream, const WeirGraph *graph, WeirTime time);

/* Moves progress to `time`, if that is later. */
WEIR_API WeirStatus weir_stream_advance(WeirStream *stream, WeirTime time);

/* Says that no event will follow. A query flushes when all of its streams have ended. */
WEIR_API WeirStatus weir_stream_end(WeirStream *stream);

/* WEIR_TIME_START before the first event or advance, and WEIR_TIME_END after the end. */
WEIR_API WeirTime weir_stream_progress(const WeirStream *stream);

/* The events taken so far, and how many of them were late or partly late. */
WEIR_API uint64_t weir_stream_event_count(const WeirStream *stream);
WEIR_API uint64_t weir_stream_late_count(const WeirStream *stream);

/* The CONSTRUCT or DESCRIBE query that writes the stream, or NULL. No one else may write it. */
WEIR_API WeirQuery *weir_stream_producer(const WeirStream *stream);

/* Calls `follow` with each event as it arrives; the graph lives until it returns. A stream has one
 * follower, and NULL removes it. */
typedef void (*WeirFollowFunc)(void *data, const WeirGraph *graph, WeirTime time);
WEIR_API void weir_stream_follow(WeirStream *stream, WeirFollowFunc follow, void *data);

/* Frees a stream, so that its name can start anew. WEIR_BAD_STATE while a query reads or writes
 * it, and inside a callback. */
WEIR_API WeirStatus weir_stream_remove(WeirStream *stream);

WEIR_END_DECLS

#endif
