/* A pipeline takes a bounded stream through a tree of stages: a source at the root, transformers
 * that turn an element into none or many, and sinks at the leaves.
 *
 * An element is some bytes, borrowed for the length of a call. A stage does its work once, however
 * many children it has, and they get each element in the order that they were added.
 *
 * A pipeline remembers its first fault in building, so it is enough to check weir_pipeline_run():
 * a call that makes a stage gives NULL on failure, and takes that NULL. Names and structs are
 * copied. */
#ifndef WEIR_PIPELINE_H
#define WEIR_PIPELINE_H

#include <weir/status.h>

WEIR_BEGIN_DECLS

typedef struct WeirPipeline WeirPipeline;
typedef struct WeirStage WeirStage;

/* Each function may emit, and `begin` and `complete` may be NULL. A status other than WEIR_OK stops
 * the run: no function is called after it, so free what `data` holds after the run. */
typedef struct {
    size_t size; /* sizeof(WeirStageFuncs) */
    void *data;
    /* Once, after the stage's children have begun. */
    WeirStatus (*begin)(void *data, WeirStage *stage);
    /* For each element. A source's is called once, with none, and emits the whole stream. */
    WeirStatus (*process)(void *data, WeirStage *stage, const void *element, size_t bytes);
    /* Once, after the stage's parent has completed. */
    WeirStatus (*complete)(void *data, WeirStage *stage);
} WeirStageFuncs;

/* NULL if there is no memory. */
WEIR_API WeirPipeline *weir_pipeline_new(void);
WEIR_API void weir_pipeline_free(WeirPipeline *pipeline);

/* Why building or running failed: "stage 'parse': line 7 has no time". */
WEIR_API const char *weir_pipeline_error(const WeirPipeline *pipeline);

/* A pipeline has one source, and runs once. */
WEIR_API WeirStage *weir_pipeline_source(WeirPipeline *pipeline, const char *name,
                                         const WeirStageFuncs *funcs);
WEIR_API WeirStatus weir_pipeline_run(WeirPipeline *pipeline);

/* Adds a child to `parent`: a transformer or, if it emits nothing, a sink. */
WEIR_API WeirStage *weir_stage_then(WeirStage *parent, const char *name,
                                    const WeirStageFuncs *funcs);

/* `map` fills `result`, which is `result_bytes` long and comes zeroed. */
typedef WeirStatus (*WeirMapFunc)(void *data, const void *element, size_t bytes, void *result);
WEIR_API WeirStage *weir_stage_map(WeirStage *parent, const char *name, size_t result_bytes,
                                   WeirMapFunc map, void *data);

typedef bool (*WeirFilterFunc)(void *data, const void *element, size_t bytes);
WEIR_API WeirStage *weir_stage_filter(WeirStage *parent, const char *name, WeirFilterFunc keep,
                                      void *data);

/* A stable sort, which emits when its parent completes. `order` answers as qsort's does, and gets
 * copies of the elements, aligned for any type. What exceeds the budget goes through nameless files
 * under $TMPDIR. */
typedef int (*WeirOrderFunc)(void *data, const void *a, size_t a_bytes, const void *b,
                             size_t b_bytes);
WEIR_API WeirStage *weir_stage_sort(WeirStage *parent, const char *name, size_t budget_bytes,
                                    WeirOrderFunc order, void *data);

/* From inside one of the stage's functions: hands an element to each child. */
WEIR_API WeirStatus weir_stage_emit(WeirStage *stage, const void *element, size_t bytes);

/* Stops the run with a message, as printf makes it, and returns `status`. */
WEIR_API WeirStatus weir_stage_fail(WeirStage *stage, WeirStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

WEIR_END_DECLS

#endif
