/* Two engines on two threads give what one gives alone. threads.sh runs this under ThreadSanitizer.
 */
#include "test/support/rig.h"

#include <weir/reader.h>
#include <weir/writer.h>

#include <pthread.h>
#include <stdio.h>

#define FROM " FROM WINDOW ON <urn:s> [RANGE 20ms STEP 10ms] "

static const struct {
    WeirR2R r2r;
    const char *text;
} QUERIES[] = {
    {WEIR_R2R_INCREMENTAL,
     "SELECT ?s (AVG(?x) AS ?mean) (SHA1(UCASE(STR(?s))) AS ?hash) (RAND() AS ?r)" FROM
     "{ ?s <urn:p> ?x FILTER REGEX(STR(?s), 's[0-4]$') } GROUP BY ?s"},
    {WEIR_R2R_RASQAL, "SELECT (COUNT(*) AS ?n)" FROM "{ ?s <urn:p> ?x FILTER (?x > 3) }"},
};

/* cmocka's assertions are for the main thread alone. */
typedef struct {
    WeirWriter *writer;
    Buffer output;
    WeirStatus status;
} Run;

static WeirStatus append(void *output, const char *bytes, size_t length)
{
    buffer_append(output, (Text){bytes, length});
    return buffer_status(output);
}

static void write_report(void *data, const WeirReport *report)
{
    Run *run = data;
    if (run->status == WEIR_OK)
        run->status = weir_writer_write_report(run->writer, report);
}

static WeirStatus play(Run *run, WeirEngine *engine)
{
    for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
        WeirQuery *query = NULL;
        weir_engine_set_r2r(engine, QUERIES[i].r2r);
        TRY(weir_engine_register(engine, QUERIES[i].text, &query));
        TRY(weir_query_subscribe(query, write_report, run));
    }
    for (int time = 0; time < 100; time++) {
        char event[64];
        (void)snprintf(event, sizeof event, "<urn:s%d> <urn:p> %d.5e0 .", time % 7, time);
        TRY(weir_stream_put_text(weir_engine_stream(engine, "urn:s"), event, time));
    }
    return weir_engine_finish(engine);
}

/* Engines come and go, so that one thread starts or frees one while the other evaluates. */
static void *run_engines(void *data)
{
    Run *run = data;
    run->writer = weir_writer_new(WEIR_FORMAT_JSON, append, &run->output);
    for (int i = 0; i < 8 && run->status == WEIR_OK; i++) {
        WeirEngine *engine = weir_engine_new();
        WeirStatus status = play(run, engine);
        run->status = status == WEIR_OK ? run->status : status;
        weir_engine_free(engine);
    }
    weir_writer_free(run->writer);
    return NULL;
}

static void two_engines_share_nothing(void **state)
{
    (void)state;
    Run runs[2] = {0};
    pthread_t threads[COUNT_OF(runs)];
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_engines, &runs[i]), 0);
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        pthread_join(threads[i], NULL);

    /* Last, so that the threads are the first to use anything that sets itself up once. */
    Run alone = {0};
    run_engines(&alone);
    assert_contains(buffer_text(&alone.output).bytes, "\"value\":\"20\"");
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        assert_int_equal(runs[i].status, WEIR_OK);
        assert_string_equal(buffer_text(&runs[i].output).bytes, buffer_text(&alone.output).bytes);
        buffer_free(&runs[i].output);
    }
    buffer_free(&alone.output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_engines_share_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
