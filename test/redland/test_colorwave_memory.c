/* A colorwave run in which each of Weir's allocations fails in turn, on both operators. Nothing may
 * crash or leak, and until a failure is reported, every report must be the right one. */
#include "test/support/rig.h"

#include "rdf/vocabulary.h"

#include <weir/redland.h>

#include <stdio.h>
#include <stdlib.h>

#define COLORS "http://example.org/colors#"

typedef struct {
    size_t calls;
    size_t failing_call; /* from 1; 0 for none */
    size_t live_blocks;
} Faults;

static void *reallocate(void *data, void *block, size_t bytes)
{
    Faults *faults = data;
    if (++faults->calls == faults->failing_call)
        return NULL;
    faults->live_blocks += !block;
    return realloc(block, bytes);
}

static void release(void *data, void *block)
{
    Faults *faults = data;
    faults->live_blocks -= block != NULL;
    free(block);
}

static const struct {
    WeirTime time;
    const char *color;
} WAVE[] = {{1000, COLORS "Blue"},  {1999, COLORS "Red"}, {2001, COLORS "Yellow"},
            {3000, COLORS "Green"}, {4200, COLORS "Red"}, {5800, COLORS "Green"}};

typedef struct {
    WeirR2R r2r;
    char query[1024];
    librdf_world *world;
    librdf_model *ontology;
    librdf_model *events[COUNT_OF(WAVE)];
} Colorwave;

static librdf_model *model_of(librdf_world *world, const char *s, const char *p, const char *o)
{
    librdf_storage *storage = librdf_new_storage(world, "memory", NULL, NULL);
    librdf_model *model = librdf_new_model(world, storage, NULL);
    librdf_model_add(model, librdf_new_node_from_uri_string(world, (const unsigned char *)s),
                     librdf_new_node_from_uri_string(world, (const unsigned char *)p),
                     librdf_new_node_from_uri_string(world, (const unsigned char *)o));
    librdf_free_storage(storage);
    return model;
}

/* Stops at the first failure, as a program would. */
static WeirStatus play(const Colorwave *wave, Rig *rig)
{
    if (!rig->engine)
        return WEIR_NO_MEMORY;
    weir_engine_set_r2r(rig->engine, wave->r2r);
    weir_engine_set_entailment(rig->engine, WEIR_ENTAILMENT_RDFS);
    TRY(weir_data_add_model(rig->engine, WEIR_DEFAULT_GRAPH, wave->ontology));
    TRY(weir_engine_register(rig->engine, wave->query, &rig->query));
    TRY(weir_query_subscribe(rig->query, rig_log_report, rig));
    WeirStream *stream = weir_engine_stream(rig->engine, "https://linkeddata.stream/colorstream");
    if (!stream)
        return WEIR_NO_MEMORY;
    for (size_t i = 0; i < COUNT_OF(WAVE); i++)
        TRY(weir_stream_put_model(stream, wave->events[i], WAVE[i].time));
    return weir_engine_finish(rig->engine);
}

/* Gives the reports in `log`, and whether they are said to be all. */
static bool run(const Colorwave *wave, Faults *faults, Buffer *log)
{
    WeirAllocator allocator = {sizeof allocator, faults, reallocate, release};
    Rig rig = {.engine = weir_engine_new_with_allocator(&allocator)};
    WeirStatus status = play(wave, &rig);
    if (status != WEIR_OK && rig.engine)
        assert_contains(weir_engine_error(rig.engine), "memory");
    if (status == WEIR_QUERY_FAILED)
        assert_int_equal(weir_query_status(rig.query), WEIR_NO_MEMORY);
    else if (status != WEIR_OK)
        assert_int_equal(status, WEIR_NO_MEMORY);
    weir_engine_free(rig.engine);
    assert_int_equal(faults->live_blocks, 0);
    *log = rig.log;
    return status == WEIR_OK;
}

static void fail_each_allocation(const Colorwave *wave)
{
    Faults none = {0};
    Buffer right;
    assert_true(run(wave, &none, &right));
    assert_true(right.length > 0 && none.calls > 20);
    for (size_t call = 1; call <= none.calls; call++) {
        Buffer log;
        bool whole = run(wave, &(Faults){.failing_call = call}, &log);
        Text found = buffer_text(&log);
        if (!text_starts_with(buffer_text(&right), found) || (whole && log.length < right.length))
            fail_msg("allocation %zu of\n%s\ngave %s\nnot  %s", call, wave->query, found.bytes,
                     right.bytes);
        buffer_free(&log);
    }
    print_message("%zu allocations\n", none.calls);
    buffer_free(&right);
}

static void read_query(Colorwave *wave, const char *name)
{
    const char *source = getenv("WEIR_SOURCE");
    Buffer path = {0};
    buffer_printf(&path, "%s/queries/%s.rq", source ? source : ".", name);
    FILE *file = fopen(buffer_text(&path).bytes, "r");
    assert_non_null(file);
    wave->query[fread(wave->query, 1, sizeof wave->query - 1, file)] = '\0';
    assert_int_equal(fclose(file), 0);
    buffer_free(&path);
}

static void each_allocation_may_fail(void **state)
{
    static const char *const names[] = {"count-reds", "colors-gone", "mix-yellow",
                                        "warm-against-cold"};
    Colorwave wave = {.r2r = *(WeirR2R *)*state, .world = librdf_new_world()};
    wave.ontology = model_of(wave.world, COLORS "Red", NS_RDFS "subClassOf", COLORS "Warm");
    for (size_t i = 0; i < COUNT_OF(WAVE); i++) {
        char seen[64];
        (void)snprintf(seen, sizeof seen, COLORS "seen%zu", i + 1);
        wave.events[i] = model_of(wave.world, seen, NS_RDF "type", WAVE[i].color);
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        read_query(&wave, names[i]);
        fail_each_allocation(&wave);
    }
    for (size_t i = 0; i < COUNT_OF(WAVE); i++)
        librdf_free_model(wave.events[i]);
    librdf_free_model(wave.ontology);
    librdf_free_world(wave.world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(each_allocation_may_fail, &(WeirR2R){WEIR_R2R_INCREMENTAL}),
        cmocka_unit_test_prestate(each_allocation_may_fail, &(WeirR2R){WEIR_R2R_RASQAL}),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
