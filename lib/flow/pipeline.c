#include "flow/pipeline.h"

#include "flow/sized.h"

WeirPipeline *weir_pipeline_new(void)
{
    return memory_zeroed(NULL, 1, sizeof(WeirPipeline));
}

static void free_stage(WeirStage *stage)
{
    for (size_t i = 0; i < stage->children.count; i++)
        free_stage(stage->children.items[i]);
    if (stage->release)
        stage->release(stage->funcs.data);
    memory_free(stage->children.items);
    memory_free(stage);
}

void weir_pipeline_free(WeirPipeline *pipeline)
{
    if (pipeline && pipeline->source)
        free_stage(pipeline->source);
    memory_free(pipeline);
}

const char *weir_pipeline_error(const WeirPipeline *pipeline)
{
    return pipeline ? pipeline->error.message : weir_status_text(WEIR_NO_MEMORY);
}

WeirStage *pipeline_refuse(WeirPipeline *pipeline, const char *name, WeirStatus status,
                           const char *cause)
{
    if (pipeline->error.status == WEIR_OK)
        error_set(&pipeline->error, status, "stage '%s': %s", name,
                  cause ? cause : weir_status_text(status));
    return NULL;
}

WeirStatus weir_stage_fail(WeirStage *stage, WeirStatus status, const char *format, ...)
{
    Error cause;
    va_list arguments;
    va_start(arguments, format);
    error_vset(&cause, status == WEIR_OK ? WEIR_CANCELLED : status, NO_PLACE, format, arguments);
    va_end(arguments);
    pipeline_refuse(stage->pipeline, stage->name, cause.status, cause.message);
    return cause.status;
}

static WeirStage *new_stage(WeirPipeline *pipeline, const char *name, const WeirStageFuncs *given)
{
    WeirStageFuncs funcs;
    COPY_SIZED(&funcs, given);
    if (pipeline->has_run)
        return pipeline_refuse(pipeline, name, WEIR_BAD_STATE, "it comes after the run has begun");
    if (!funcs.process)
        return pipeline_refuse(pipeline, name, WEIR_BAD_ARGUMENT,
                               "it needs a WeirStageFuncs with size and process");
    size_t name_bytes = strlen(name) + 1;
    WeirStage *stage = memory_alloc(NULL, sizeof *stage + name_bytes);
    if (!stage)
        return pipeline_refuse(pipeline, name, WEIR_NO_MEMORY, NULL);
    *stage = (WeirStage){.pipeline = pipeline, .funcs = funcs};
    memcpy(stage->name, name, name_bytes);
    return stage;
}

WeirStage *weir_pipeline_source(WeirPipeline *pipeline, const char *name,
                                const WeirStageFuncs *funcs)
{
    if (!pipeline)
        return NULL;
    if (pipeline->source)
        return pipeline_refuse(pipeline, name, WEIR_CONFLICT, "the pipeline has a source already");
    return pipeline->source = new_stage(pipeline, name, funcs);
}

WeirStage *weir_stage_then(WeirStage *parent, const char *name, const WeirStageFuncs *funcs)
{
    WeirStage *stage = parent ? new_stage(parent->pipeline, name, funcs) : NULL;
    if (!stage || ARRAY_PUSH(NULL, &parent->children, stage) == WEIR_OK)
        return stage;
    free_stage(stage);
    return pipeline_refuse(parent->pipeline, name, WEIR_NO_MEMORY, NULL);
}

/* The pipeline's status, once one of the stage's functions has returned `status`. A failure further
 * down counts even if the function did not pass it on. */
static WeirStatus returned(WeirStage *stage, WeirStatus status)
{
    if (status != WEIR_OK)
        pipeline_refuse(stage->pipeline, stage->name, status, NULL);
    return stage->pipeline->error.status;
}

static WeirStatus process(WeirStage *stage, const void *element, size_t bytes)
{
    WeirStage *outer = stage->pipeline->active;
    stage->pipeline->active = stage;
    WeirStatus status = stage->funcs.process(stage->funcs.data, stage, element, bytes);
    stage->pipeline->active = outer;
    return returned(stage, status);
}

WeirStatus weir_stage_emit(WeirStage *stage, const void *element, size_t bytes)
{
    TRY(stage->pipeline->error.status);
    if (stage->pipeline->active != stage)
        return weir_stage_fail(stage, WEIR_BAD_STATE, "it may emit only from its own functions");
    for (size_t i = 0; i < stage->children.count; i++)
        TRY(process(stage->children.items[i], element, bytes));
    return WEIR_OK;
}

static WeirStatus call_hook(WeirStage *stage, WeirStatus (*hook)(void *, WeirStage *))
{
    stage->pipeline->active = stage;
    WeirStatus status = hook ? hook(stage->funcs.data, stage) : WEIR_OK;
    stage->pipeline->active = NULL;
    return returned(stage, status);
}

static WeirStatus begin(WeirStage *stage)
{
    for (size_t i = 0; i < stage->children.count; i++)
        TRY(begin(stage->children.items[i]));
    return call_hook(stage, stage->funcs.begin);
}

static WeirStatus complete(WeirStage *stage)
{
    TRY(call_hook(stage, stage->funcs.complete));
    for (size_t i = 0; i < stage->children.count; i++)
        TRY(complete(stage->children.items[i]));
    return WEIR_OK;
}

WeirStatus weir_pipeline_run(WeirPipeline *pipeline)
{
    TRY(pipeline ? pipeline->error.status : WEIR_NO_MEMORY);
    if (!pipeline->source || pipeline->has_run)
        return error_set(&pipeline->error, WEIR_BAD_STATE, "the pipeline %s",
                         pipeline->has_run ? "has run already" : "has no source");
    pipeline->has_run = true;
    TRY(begin(pipeline->source));
    TRY(process(pipeline->source, NULL, 0));
    return complete(pipeline->source);
}
