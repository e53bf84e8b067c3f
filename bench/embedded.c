/* One query through the C API, with no parsing and no printing.
 *
 *   embedded QUERY.rq EVENTS
 *
 * The events are those of generate.py in shape. Their text is made beforehand; building each graph
 * and putting it are timed. It prints one line of JSON. */
#include <weir/weir.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define EX "http://example.org/"
#define SOSA "http://www.w3.org/ns/sosa/"
#define XSD "http://www.w3.org/2001/XMLSchema#"
#define START INT64_C(1767225600000)

enum {
    SENSORS = 1000,
    EVENTS_PER_STEP = 1000
};

typedef struct {
    char observation[48];
    char sensor[32];
    char value[8];
    char time[WEIR_TIME_TEXT_SIZE];
    unsigned property;
} Reading;

typedef struct {
    double put_started;
    double *delays;
    size_t reports;
    size_t rows;
} Meter;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void make_readings(Reading *readings, size_t count)
{
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < count; i++) {
        Reading *reading = &readings[i];
        unsigned sensor = (unsigned)nrand48(seed) % SENSORS;
        (void)snprintf(reading->observation, sizeof reading->observation, EX "obs%zu", i);
        (void)snprintf(reading->sensor, sizeof reading->sensor, EX "sensor%u", sensor);
        (void)snprintf(reading->value, sizeof reading->value, "%.2f", erand48(seed) * 100);
        weir_time_format(START + (WeirTime)i, reading->time);
        reading->property = sensor % 4;
    }
}

static bool fill(WeirGraph *graph, const Reading *reading)
{
    static const char *const properties[] = {EX "temperature", EX "humidity", EX "co2", EX "noise"};
    WeirTerm subject = weir_iri(reading->observation);
    weir_graph_clear(graph);
    return !weir_graph_add(graph, subject,
                           weir_iri("http://www.w3.org/1999/02/22-rdf-syntax-ns#type"),
                           weir_iri(SOSA "Observation")) &&
           !weir_graph_add(graph, subject, weir_iri(SOSA "madeBySensor"),
                           weir_iri(reading->sensor)) &&
           !weir_graph_add(graph, subject, weir_iri(SOSA "observedProperty"),
                           weir_iri(properties[reading->property])) &&
           !weir_graph_add(graph, subject, weir_iri(SOSA "hasSimpleResult"),
                           weir_literal(reading->value, XSD "double")) &&
           !weir_graph_add(graph, subject, weir_iri(SOSA "resultTime"),
                           weir_literal(reading->time, XSD "dateTime"));
}

static void count_report(void *data, const WeirReport *report)
{
    Meter *meter = data;
    meter->rows += weir_report_row_count(report);
    if (!weir_report_is_flushed(report))
        meter->delays[meter->reports++] = seconds(CLOCK_MONOTONIC) - meter->put_started;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool measure(WeirEngine *engine, const char *text, const Reading *readings, size_t count,
                    Meter *meter)
{
    WeirQuery *query = NULL;
    if (weir_engine_register(engine, text, &query) ||
        weir_query_subscribe(query, count_report, meter))
        return false;
    WeirStream *stream = weir_engine_stream(engine, EX "stream");
    WeirGraph *graph = weir_graph_new();
    bool good = stream && graph;
    double started = seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (size_t i = 0; i < count && good; i++) {
        if (i % EVENTS_PER_STEP == 0)
            meter->put_started = seconds(CLOCK_MONOTONIC);
        good = fill(graph, &readings[i]) && !weir_stream_put(stream, graph, START + (WeirTime)i);
    }
    size_t held_bytes = weir_engine_memory_bytes(engine);
    weir_graph_free(graph);
    if (!good || weir_engine_finish(engine) || !meter->reports)
        return false;
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - started;

    qsort(meter->delays, meter->reports, sizeof *meter->delays, compare_doubles);
    printf("{\"cpu\": %f, \"rows\": %zu, \"held_bytes\": %zu, \"median_ms\": %f, \"p99_ms\": %f}\n",
           cpu, meter->rows, held_bytes, meter->delays[meter->reports / 2] * 1e3,
           meter->delays[meter->reports * 99 / 100] * 1e3);
    return true;
}

int main(int argc, char **argv)
{
    static char text[1 << 16];
    FILE *file = argc == 3 ? fopen(argv[1], "r") : NULL;
    if (!file) {
        (void)fputs("usage: embedded QUERY.rq EVENTS\n", stderr);
        return 2;
    }
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    (void)fclose(file);

    size_t count = strtoul(argv[2], NULL, 10);
    Reading *readings = calloc(count + 1, sizeof *readings);
    Meter meter = {.delays = calloc(count + 1, sizeof(double))};
    WeirEngine *engine = weir_engine_new();
    bool good = readings && meter.delays && engine;
    if (good)
        make_readings(readings, count);
    good = good && measure(engine, text, readings, count, &meter);
    if (!good)
        (void)fprintf(stderr, "embedded: no reports. %s\n",
                      engine ? weir_engine_error(engine) : "");
    weir_engine_free(engine);
    free(readings);
    free(meter.delays);
    return !good;
}
