/* The state of `weir run`, which its parts share. All of it belongs to the engine's thread. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "inputs.h"
#include "outputs.h"
#include "rejects.h"

typedef struct {
    const Job *job;
    const Options *options;
    Inputs inputs;
    Outputs outputs;
    Rejects rejects;

    uint64_t event_count; /* put on a stream */
    size_t failed_queries;
    bool failed;      /* the run cannot go on, and a message has said why */
    WeirAtEnd at_end; /* as the engine has it */
    bool was_interrupted;
    bool has_told_of_wait;

    int64_t started_ms; /* these three are on the steady clock */
    int64_t next_bar_ms;
    int64_t replay_started_ms;
    WeirTime replay_origin; /* the first event's time */
    WeirTime arrival_time;  /* the wall clock, when it was last read; it never goes back */
} Run;

/* pump.c: feeds the engine until the input ends, or the run stops. */
void pump(Run *run);
bool run_has_stopped(const Run *run);

/* Notes what a call on the engine gave. */
void run_check(Run *run, WeirStatus status);

/* progress.c: moves a stream's progress to that of its slowest source. */
void progress_settle(Run *run, const Inflow *inflow);

/* Moves each source towards `time`, as far as its next event allows. No result changes by it. */
void progress_catch_up(Run *run, WeirTime time);

/* Applies --arrival-time and --idle-timeout. */
void progress_by_clock(Run *run);

/* True for an idle source that has had no event, and so takes its time from the others. */
bool progress_is_following(const Run *run, const Lane *lane);

/* Under --speed, how long it is until `time` is due. Progress follows the replay meanwhile. */
int64_t progress_replay(Run *run, WeirTime time);

/* True if --max-jump rejects an event at `time`. */
bool jumps_too_far(const Run *run, const Inflow *inflow, WeirTime time);

/* summary.c: the progress bar, the hints of a run that gave no rows, and --stats. */
void summary_draw_bar(Run *run);
void summary_give_hints(const Run *run);
void summary_print_stats(const Run *run);

#endif
