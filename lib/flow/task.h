/* A task: windows on streams, and something to evaluate whenever one of them takes a snapshot.
 *
 * It merges its streams by time and takes instants in order, each as soon as progress allows.
 * What it does depends on each stream's elements and advances, never on when it was run. */
#ifndef FLOW_TASK_H
#define FLOW_TASK_H

#include "flow/stream.h"
#include "flow/window.h"

/* A gap may yield this many reports from an empty window. */
#define MAX_GAP_REPORTS 1000000

typedef struct {
    WeirTime time;
    bool flushed;  /* the end of the input brought it about */
    bool withheld; /* by NON_EMPTY_CONTENT */
} Evaluation;

/* Whether an evaluation with nothing changed would report. It decides what a gap costs. */
typedef enum {
    REPEATS_NEVER,
    REPEATS_UNLESS_WITHHELD,
    REPEATS_ALWAYS
} Repeats;

/* A status other than WEIR_OK from a callback ends task_run(), and the task with it. */
typedef struct {
    WeirStatus (*evaluate)(void *data, const Evaluation *evaluation);
    Repeats (*repeats)(void *data);
    /* The gap between two times would yield more than MAX_GAP_REPORTS. */
    WeirStatus (*flood)(void *data, WeirTime from, WeirTime to);
    void *data;
} Evaluator;

typedef struct {
    Window window;
    Inlet *inlet;
} TaskWindow;

typedef struct {
    Memory *memory;
    Evaluator evaluator;
    WeirAtEnd at_end;
    ARRAY(Inlet *) inlets; /* in the order first named, which breaks ties */
    ARRAY(TaskWindow *) windows;
    bool started;
    bool finished;
    WeirTime newest;    /* the greatest time of an element taken */
    WeirTime evaluated; /* the time of the latest evaluation */
    /* Once every stream has ended and is used up: where the input stopped, and where time will. */
    bool input_over;
    WeirTime horizon;
    WeirTime end;
} Task;

Task task_make(Memory *memory, Evaluator evaluator);
void task_free(Task *task);

/* For before the first element. */
WeirStatus task_add_window(Task *task, Stream *stream, const WindowSpec *spec, Content content);

/* Does all that the streams now allow. It must not be called from its own callbacks. */
WeirStatus task_run(Task *task);

/* The least of its streams' progress. After task_run(), no evaluation will be earlier. */
WeirTime task_progress(const Task *task);

/* True once any of its streams has had an element for it. */
bool task_has_received(const Task *task);

/* The elements that it keeps alive, once for each place that holds them. */
size_t task_element_count(const Task *task);

static inline Window *task_window(const Task *task, size_t index)
{
    return &task->windows.items[index]->window;
}

/* True if task_run() may have something to do. */
static inline bool task_has_news(const Task *task)
{
    for (size_t i = 0; i < task->inlets.count; i++)
        if (task->inlets.items[i]->news)
            return true;
    return false;
}

#endif
