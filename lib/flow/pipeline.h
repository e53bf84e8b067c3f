/* A tree of stages. An element goes down it depth first, inside the call that emitted it, and is
 * never copied on the way. The first failure is kept, and no stage is called after it. */
#ifndef FLOW_PIPELINE_H
#define FLOW_PIPELINE_H

#include "base/memory.h"

#include <weir/pipeline.h>

struct WeirPipeline {
    WeirStage *source;
    WeirStage *active; /* whose function is running */
    bool has_run;
    Error error;
};

struct WeirStage {
    WeirPipeline *pipeline;
    WeirStageFuncs funcs;
    void (*release)(void *data); /* for the data of a built-in stage */
    ARRAY(WeirStage *) children;
    char name[];
};

/* Notes a failure of the stage of that name, unless the pipeline has one. Gives NULL. */
WeirStage *pipeline_refuse(WeirPipeline *pipeline, const char *name, WeirStatus status,
                           const char *cause);

#endif
