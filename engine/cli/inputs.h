/* The streams that the queries read from outside, and the sources that --stream gives them. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "source.h"

typedef struct {
    WeirStream *stream;
    WeirTime newest;   /* of its events, or of the clock where that has moved it on */
    size_t open_lanes; /* that have not ended */
    /* It has several sources, and a live one among them. Their events cannot be merged before they
     * are put, so the engine orders them, and progress is that of the slowest source. */
    bool is_shared;
} Inflow;

/* A source, as the engine's thread sees it. */
typedef struct {
    Source source;
    Inflow *inflow;
    bool is_live; /* the run never waits for its next event */
    bool has_ended;
    Batch *batch;  /* in use, or NULL */
    size_t next;   /* in the batch */
    Item *head;    /* its next event, or NULL if that has not come yet */
    WeirTime mark; /* how far in time it has come */

    bool has_spoken;
    bool is_quiet;
    int64_t idle_from_ms; /* on the steady clock: when --idle-timeout moves the mark from */
} Lane;

typedef struct {
    const Job *job;
    Inflow *inflows;
    size_t inflow_count;
    Lane *lanes;
    size_t lane_count;
    bool has_live;
    bool *awaits; /* for each pair of inflows: see inputs_awaits() */
    Bell bell;
} Inputs;

/* Binds --stream to the streams of the registered queries. Close the inputs whatever comes of it.
 */
ExitStatus inputs_open(Inputs *inputs, const Job *job);
ExitStatus inputs_start(Inputs *inputs);
void inputs_close(Inputs *inputs);

/* True if no query can use an event of `inflow` before `other` has come as far. */
bool inputs_awaits(const Inputs *inputs, const Inflow *inflow, const Inflow *other);

#endif
