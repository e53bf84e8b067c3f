/* Pipelines of characters. Each stage logs its calls: "a<" begins, "a1" takes '1', "a>" completes.
 */
#include "test/support/rig.h"

#include <weir/pipeline.h>

typedef struct {
    Buffer *log;
    char name;
    const char *emits; /* for each element; NULL passes the element on */
    char fails_at;
} Probe;

static WeirStatus note(const Probe *probe, char call)
{
    buffer_printf(probe->log, "%c%c ", probe->name, call);
    return call == probe->fails_at ? WEIR_BAD_DATA : WEIR_OK;
}

static WeirStatus begin(void *probe, WeirStage *stage)
{
    (void)stage;
    return note(probe, '<');
}

static WeirStatus complete(void *probe, WeirStage *stage)
{
    (void)stage;
    return note(probe, '>');
}

/* It ignores what emitting returns, as a careless stage would. */
static WeirStatus process(void *data, WeirStage *stage, const void *element, size_t bytes)
{
    const Probe *probe = data;
    if (element)
        TRY(note(probe, *(const char *)element));
    if (!probe->emits)
        weir_stage_emit(stage, element, bytes);
    for (const char *c = probe->emits; c && *c; c++)
        weir_stage_emit(stage, c, 1);
    return WEIR_OK;
}

#define PROBE(...)                                                                                 \
    (&(WeirStageFuncs){sizeof(WeirStageFuncs), &(Probe){.log = &log, __VA_ARGS__}, begin, process, \
                       complete})

static void expect_run(WeirPipeline *pipeline, const char *error, Buffer *log, const char *calls)
{
    assert_int_equal(weir_pipeline_run(pipeline) != WEIR_OK, *error != '\0');
    assert_string_equal(weir_pipeline_error(pipeline), error);
    assert_int_not_equal(weir_pipeline_run(pipeline), WEIR_OK);
    assert_string_equal(buffer_text(log).bytes, calls);
    buffer_free(log);
    weir_pipeline_free(pipeline);
}

static void run_tree(char b_fails_at, const char *error, const char *calls)
{
    Buffer log = {0};
    WeirPipeline *pipeline = weir_pipeline_new();
    WeirStage *source = weir_pipeline_source(pipeline, "s", PROBE(.name = 's', .emits = "12"));
    WeirStage *fork = weir_stage_then(source, "a", PROBE(.name = 'a'));
    WeirStage *many =
        weir_stage_then(fork, "b", PROBE(.name = 'b', .emits = "xy", .fails_at = b_fails_at));
    weir_stage_then(many, "c", PROBE(.name = 'c'));
    WeirStage *none = weir_stage_then(fork, "d", PROBE(.name = 'd', .emits = ""));
    weir_stage_then(none, "e", PROBE(.name = 'e'));
    expect_run(pipeline, error, &log, calls);
}

#define BEGINS "c< b< e< d< a< s< "
#define ELEMENTS "a1 b1 cx cy d1 a2 b2 cx cy d2 "

static void hooks_and_elements_reach_each_stage_once(void **state)
{
    (void)state;
    run_tree(0, "", BEGINS ELEMENTS "s> a> b> c> d> e> ");
}

static void an_error_stops_the_run_and_names_its_stage(void **state)
{
    (void)state;
    run_tree('<', "stage 'b': bad data", "c< b< ");
    run_tree('1', "stage 'b': bad data", BEGINS "a1 b1 ");
    run_tree('>', "stage 'b': bad data", BEGINS ELEMENTS "s> a> b> ");
}

static bool is_no_space(void *data, const void *element, size_t bytes)
{
    (void)data, (void)bytes;
    return *(const char *)element != ' ';
}

static WeirStatus swap_case(void *data, const void *element, size_t bytes, void *result)
{
    (void)data, (void)bytes;
    *(char *)result = (char)(*(char *)result + (*(const char *)element ^ 0x20));
    return WEIR_OK;
}

static int ignoring_case(void *data, const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
    (void)data, (void)a_bytes, (void)b_bytes;
    return to_lower(*(const char *)a) - to_lower(*(const char *)b);
}

static void filter_map_and_sort(void **state)
{
    (void)state;
    for (size_t budget_bytes = 0; budget_bytes <= 1000; budget_bytes += 100) {
        Buffer log = {0};
        WeirPipeline *pipeline = weir_pipeline_new();
        WeirStage *stage =
            weir_pipeline_source(pipeline, "s", PROBE(.name = 's', .emits = "b Ac aB"));
        stage = weir_stage_filter(stage, "filter", is_no_space, NULL);
        stage = weir_stage_map(stage, "map", 1, swap_case, NULL);
        stage = weir_stage_sort(stage, "sort", budget_bytes, ignoring_case, NULL);
        weir_stage_then(stage, "z", PROBE(.name = 'z'));
        expect_run(pipeline, "", &log, "z< s< s> za zA zB zb zC z> ");
    }
}

static void faults_in_building_wait_for_the_run(void **state)
{
    (void)state;
    Buffer log = {0};
    expect_run(weir_pipeline_new(), "the pipeline has no source", &log, "");

    WeirPipeline *pipeline = weir_pipeline_new();
    WeirStage *source = weir_pipeline_source(pipeline, "s", PROBE(.name = 's'));
    assert_null(
        weir_stage_then(weir_stage_filter(source, "f", NULL, NULL), "z", PROBE(.name = 'z')));
    assert_null(weir_pipeline_source(pipeline, "again", PROBE(.name = 't')));
    expect_run(pipeline, "stage 'f': it needs a function", &log, "");

    pipeline = weir_pipeline_new();
    weir_stage_emit(weir_pipeline_source(pipeline, "s", PROBE(.name = 's')), "1", 1);
    expect_run(pipeline, "stage 's': it may emit only from its own functions", &log, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hooks_and_elements_reach_each_stage_once),
        cmocka_unit_test(an_error_stops_the_run_and_names_its_stage),
        cmocka_unit_test(filter_map_and_sort),
        cmocka_unit_test(faults_in_building_wait_for_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
