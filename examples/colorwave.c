/* The colorwave: colour observations, built as Redland models, flow through a sliding window, and a
 * continuous query counts each colour. It runs once on each R2R operator, with the same reports.
 *
 *     cc colorwave.c $(pkg-config --cflags --libs weir redland) && ./a.out
 */
#include <weir/redland.h>
#include <weir/weir.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define COLORS "http://example.org/colors#"
#define STREAM "https://linkeddata.stream/colorstream"
#define RDF_TYPE "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"

static const char QUERY[] = "PREFIX : <" COLORS ">\n"
                            "REGISTER RSTREAM :counts AS\n"
                            "SELECT ?color (COUNT(?seen) AS ?count)\n"
                            "FROM NAMED WINDOW :recent ON <" STREAM "> [RANGE PT4S STEP PT2S]\n"
                            "WHERE { WINDOW :recent { ?seen a ?color } }\n"
                            "GROUP BY ?color\n"
                            "ORDER BY DESC(?count) ?color\n";

static const struct {
    WeirTime time_ms;
    const char *color;
} WAVE[] = {
    {1000, COLORS "Blue"},  {1999, COLORS "Red"},  {2001, COLORS "Yellow"},
    {3000, COLORS "Green"}, {4200, COLORS "Red"},  {5100, COLORS "Red"},
    {5800, COLORS "Green"}, {6500, COLORS "Blue"}, {7300, COLORS "Red"},
};

static librdf_node *new_iri(librdf_world *world, const char *iri)
{
    return librdf_new_node_from_uri_string(world, (const unsigned char *)iri);
}

/* An event is a graph with a time. This one is `[] a <color>`. Weir copies the model. */
static WeirStatus observe(librdf_world *world, WeirStream *stream, const char *color, WeirTime time)
{
    librdf_storage *storage = librdf_new_storage(world, "memory", NULL, NULL);
    librdf_model *model = librdf_new_model(world, storage, NULL);
    librdf_model_add(model, librdf_new_node(world), new_iri(world, RDF_TYPE),
                     new_iri(world, color));
    WeirStatus status = weir_stream_put_model(stream, model, time);
    librdf_free_model(model);
    librdf_free_storage(storage);
    return status;
}

/* Called each time the window closes. It takes the report's rows back as Redland nodes. */
static void print_report(void *world, const WeirReport *report)
{
    printf("%6" PRId64 " ms:", weir_report_time(report));
    for (size_t row = 0; row < weir_report_row_count(report); row++) {
        librdf_node *color = NULL;
        librdf_node *count = NULL;
        if (weir_report_node(report, row, 0, world, &color) == WEIR_OK &&
            weir_report_node(report, row, 1, world, &count) == WEIR_OK)
            printf("%s %s %s", row ? "," : "",
                   (char *)librdf_uri_as_string(librdf_node_get_uri(color)) + strlen(COLORS),
                   (char *)librdf_node_get_literal_value(count));
        librdf_free_node(color);
        librdf_free_node(count);
    }
    printf("\n");
}

static WeirStatus play(librdf_world *world, WeirEngine *engine)
{
    WeirQuery *query = NULL;
    WeirStatus status = weir_engine_register(engine, QUERY, &query);
    if (status != WEIR_OK)
        return status;
    status = weir_query_subscribe(query, print_report, world);

    WeirStream *stream = weir_engine_stream(engine, STREAM);
    for (size_t i = 0; i < sizeof WAVE / sizeof WAVE[0] && status == WEIR_OK; i++)
        status = observe(world, stream, WAVE[i].color, WAVE[i].time_ms);

    /* The end of the input makes the windows that are still open report. */
    return status == WEIR_OK ? weir_engine_finish(engine) : status;
}

static bool run(librdf_world *world, WeirR2R r2r, const char *title)
{
    printf("%s\n", title);
    WeirEngine *engine = weir_engine_new();
    if (!engine)
        return false;
    weir_engine_set_r2r(engine, r2r); /* for the queries that are registered from now on */
    WeirStatus status = play(world, engine);
    if (status != WEIR_OK)
        (void)fprintf(stderr, "colorwave: %s\n", weir_engine_error(engine));
    weir_engine_free(engine);
    return status == WEIR_OK;
}

int main(void)
{
    librdf_world *world = librdf_new_world();
    librdf_world_open(world);
    bool ran =
        run(world, WEIR_R2R_INCREMENTAL, "The incremental operator, which is the default:") &&
        run(world, WEIR_R2R_RASQAL, "rasqal, over a sord model of each window:");
    librdf_free_world(world);
    return ran ? 0 : 1;
}
