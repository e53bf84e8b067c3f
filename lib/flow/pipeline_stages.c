/* The built-in stages: map, filter and sort. */
#include "flow/pipeline.h"
#include "flow/sorter.h"

/* One of the three functions is set. */
typedef struct {
    WeirMapFunc map;
    WeirFilterFunc keep;
    WeirOrderFunc order;
    void *data;
    size_t bytes; /* of a map's result, or a sort's budget */
    void *result;
    Sorter *sorter;
    Error error;
} BuiltIn;

static void release(void *data)
{
    BuiltIn *built_in = data;
    sorter_free(built_in->sorter);
    memory_free(built_in->result);
    memory_free(built_in);
}

static WeirStage *add(WeirStage *parent, const char *name, const BuiltIn *given,
                      WeirStageFuncs funcs)
{
    if (!parent)
        return NULL;
    if (!given->map && !given->keep && !given->order)
        return pipeline_refuse(parent->pipeline, name, WEIR_BAD_ARGUMENT, "it needs a function");
    funcs.size = sizeof funcs;
    funcs.data = memory_alloc(NULL, sizeof *given);
    if (!funcs.data)
        return pipeline_refuse(parent->pipeline, name, WEIR_NO_MEMORY, NULL);
    memcpy(funcs.data, given, sizeof *given);
    WeirStage *stage = weir_stage_then(parent, name, &funcs);
    if (stage)
        stage->release = release;
    else
        release(funcs.data);
    return stage;
}

static WeirStatus begin_map(void *data, WeirStage *stage)
{
    (void)stage;
    BuiltIn *map = data;
    map->result = memory_alloc(NULL, map->bytes);
    return map->result ? WEIR_OK : WEIR_NO_MEMORY;
}

static WeirStatus map_element(void *data, WeirStage *stage, const void *element, size_t bytes)
{
    const BuiltIn *map = data;
    TRY(map->map(map->data, element, bytes, memset(map->result, 0, map->bytes)));
    return weir_stage_emit(stage, map->result, map->bytes);
}

WeirStage *weir_stage_map(WeirStage *parent, const char *name, size_t result_bytes, WeirMapFunc map,
                          void *data)
{
    return add(parent, name, &(BuiltIn){.map = map, .data = data, .bytes = result_bytes},
               (WeirStageFuncs){.begin = begin_map, .process = map_element});
}

static WeirStatus filter_element(void *data, WeirStage *stage, const void *element, size_t bytes)
{
    const BuiltIn *filter = data;
    return filter->keep(filter->data, element, bytes) ? weir_stage_emit(stage, element, bytes)
                                                      : WEIR_OK;
}

WeirStage *weir_stage_filter(WeirStage *parent, const char *name, WeirFilterFunc keep, void *data)
{
    return add(parent, name, &(BuiltIn){.keep = keep, .data = data},
               (WeirStageFuncs){.process = filter_element});
}

static int compare(void *data, Text a, Text b)
{
    const BuiltIn *sort = data;
    return sort->order(sort->data, a.bytes, a.length, b.bytes, b.length);
}

static WeirStatus explain(const BuiltIn *sort, WeirStage *stage, WeirStatus status)
{
    return status == WEIR_OK ? WEIR_OK : weir_stage_fail(stage, status, "%s", sort->error.message);
}

static WeirStatus begin_sort(void *data, WeirStage *stage)
{
    (void)stage;
    BuiltIn *sort = data;
    sort->sorter = sorter_new(NULL, sort->bytes, compare, sort, &sort->error);
    return sort->sorter ? WEIR_OK : WEIR_NO_MEMORY;
}

static WeirStatus sort_element(void *data, WeirStage *stage, const void *element, size_t bytes)
{
    const BuiltIn *sort = data;
    return explain(sort, stage, sorter_add(sort->sorter, 0, (Text){element, bytes}));
}

static WeirStatus complete_sort(void *data, WeirStage *stage)
{
    BuiltIn *sort = data;
    for (;;) {
        Text record;
        TRY(explain(sort, stage, sorter_next(sort->sorter, NULL, &record)));
        if (!record.bytes)
            break;
        TRY(weir_stage_emit(stage, record.bytes, record.length));
    }
    sorter_free(sort->sorter);
    sort->sorter = NULL;
    return WEIR_OK;
}

WeirStage *weir_stage_sort(WeirStage *parent, const char *name, size_t budget_bytes,
                           WeirOrderFunc order, void *data)
{
    return add(
        parent, name, &(BuiltIn){.order = order, .data = data, .bytes = budget_bytes},
        (WeirStageFuncs){.begin = begin_sort, .process = sort_element, .complete = complete_sort});
}
