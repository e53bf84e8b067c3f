/* Operators of your own before and after a SPARQL one, in one task:
 *
 *     fahrenheit (a window) -> celsius (C) -> hottest (SPARQL) -> headline (C) */
#include <weir/sparql_operator.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *room; /* an IRI */
    int degrees;
} Reading;

/* This content makes RDF of each reading as it enters. */
static WeirStatus add_reading(void *graph, const void *element, WeirTime time)
{
    (void)time;
    const Reading *reading = element;
    char degrees[16];
    snprintf(degrees, sizeof degrees, "%d", reading->degrees);
    return weir_graph_add(graph, weir_iri(reading->room), weir_iri("urn:fahrenheit"),
                          weir_literal(degrees, "http://www.w3.org/2001/XMLSchema#integer"));
}

/* Before SPARQL: from a graph in Fahrenheit to one in Celsius. */
static WeirStatus to_celsius(void *data, const void *operand, void *result)
{
    (void)data;
    WeirStatus status = WEIR_OK;
    for (size_t i = 0; i < weir_graph_size(operand) && status == WEIR_OK; i++) {
        WeirTriple triple = weir_graph_triple(operand, i);
        double fahrenheit = 0;
        if (!weir_term_number(triple.object, &fahrenheit))
            return WEIR_BAD_DATA;
        char celsius[32];
        snprintf(celsius, sizeof celsius, "%.1f", (fahrenheit - 32) / 1.8);
        status = weir_graph_add(result, triple.subject, weir_iri("urn:celsius"),
                                weir_literal(celsius, "http://www.w3.org/2001/XMLSchema#decimal"));
    }
    return status;
}

typedef struct {
    char text[128];
} Headline;

static void *headline_make(void *data)
{
    (void)data;
    return calloc(1, sizeof(Headline));
}

static const WeirRelationType HEADLINE = {
    .size = sizeof HEADLINE, .make = headline_make, .destroy = free};

/* After SPARQL: from its solutions to a line of text. */
static WeirStatus write_headline(void *data, const void *solutions, void *result)
{
    (void)data;
    Headline *headline = result;
    if (weir_solutions_count(solutions))
        snprintf(headline->text, sizeof headline->text, "%s is hottest, at %s C",
                 weir_solutions_term(solutions, 0, 0).text,
                 weir_solutions_term(solutions, 0, 1).text);
    return WEIR_OK;
}

static WeirStatus send_headline(void *data, const void *headline, WeirTime time, WeirChannel *out)
{
    (void)data;
    return weir_channel_put(out, headline, time);
}

static void print_headline(void *file, const void *headline, WeirTime time)
{
    fprintf(file, "%lld: %s\n", (long long)time, ((const Headline *)headline)->text);
}

int main(void)
{
    WeirProgram *program = weir_program_new();
    WeirChannel *rooms = weir_program_channel(program, "rooms", sizeof(Reading));
    WeirChannel *news = weir_program_channel(program, "news", sizeof(Headline));

    WeirRelationType content = *weir_graph_relation();
    content.add = add_reading;
    WeirWindow window = {.size = sizeof window, .content = &content, .range = 1000};

    WeirTask *task = weir_task_new(program, "heat");
    weir_task_add_window(task, "fahrenheit", rooms, &window);
    weir_task_add_unary(task, "celsius", "fahrenheit", weir_graph_relation(), to_celsius, NULL);
    weir_task_add_sparql(task, "hottest", "celsius",
                         "SELECT ?room ?c { ?room <urn:celsius> ?c } ORDER BY DESC(?c) LIMIT 1");
    weir_task_add_unary(task, "headline", "hottest", &HEADLINE, write_headline, NULL);
    weir_task_add_output(task, "headline", news, send_headline, NULL);
    WeirStatus status = weir_task_start(task);
    if (status == WEIR_OK)
        status = weir_channel_add_consumer(news, print_headline, stdout);

    static const Reading readings[] = {
        {"urn:attic", 86}, {"urn:cellar", 50}, {"urn:attic", 68}, {"urn:kitchen", 77}};
    for (size_t i = 0; i < sizeof readings / sizeof *readings && status == WEIR_OK; i++)
        status = weir_channel_put(rooms, &readings[i], 500 * (WeirTime)i);
    if (status == WEIR_OK)
        status = weir_program_finish(program);

    if (status != WEIR_OK)
        fprintf(stderr, "sparql_operator: %s\n", weir_program_error(program));
    weir_program_free(program);
    return status != WEIR_OK;
}
