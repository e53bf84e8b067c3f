/* A small linked-data service of one's own, with Weir inside. It keeps its data in Redland models,
 * takes colour observations as Turtle, and serves a count of the last five as RDF.
 *
 *     cc linked_data_service.c $(pkg-config --cflags --libs weir redland libmicrohttpd)
 *     ./a.out 8080 &
 *     curl localhost:8080/observations --data '[] a <http://example.org/colors#Red> .'
 *     curl localhost:8080/latest
 */
#include <weir/reader.h>
#include <weir/redland.h>
#include <weir/weir.h>

#include <arpa/inet.h>
#include <microhttpd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COLORS "http://example.org/colors#"

static const unsigned char ABOUT_COLORS[] =
    "<#Red> <#feels> <#warm> . <#Green> <#feels> <#cold> ."
    "<#Yellow> <#feels> <#warm> . <#Blue> <#feels> <#cold> .";

static const char QUERY[] =
    "PREFIX : <" COLORS ">\n"
    "CONSTRUCT { ?color :timesSeen ?count ; :feels ?feeling }\n"
    "FROM NAMED WINDOW :last ON :observations [ELEMENTS 5 STEP 1]\n"
    "WHERE {\n"
    "  { SELECT ?color (COUNT(*) AS ?count) { WINDOW :last { [] a ?color } } GROUP BY ?color }\n"
    "  ?color :feels ?feeling\n"
    "}\n";

/* The server has one thread, so the engine and the Redland world need no lock. */
typedef struct {
    librdf_world *world;
    librdf_model *colors;
    librdf_model *latest; /* NULL after a failure to keep a report */
    WeirEngine *engine;
    WeirStream *observations;
} Service;

typedef struct {
    size_t length; /* may run past the buffer, for a body that is too long */
    char bytes[1 << 16];
} Body;

static librdf_model *new_model(Service *service)
{
    librdf_storage *storage = librdf_new_storage(service->world, "memory", NULL, NULL);
    librdf_model *model = librdf_new_model(service->world, storage, NULL);
    librdf_free_storage(storage); /* the model holds on to it */
    return model;
}

static bool load_colors(Service *service)
{
    librdf_parser *parser = librdf_new_parser(service->world, "turtle", NULL, NULL);
    librdf_uri *base = librdf_new_uri(service->world, (const unsigned char *)COLORS);
    int failed = librdf_parser_parse_string_into_model(parser, ABOUT_COLORS, base, service->colors);
    librdf_free_uri(base);
    librdf_free_parser(parser);
    return !failed &&
           weir_data_add_model(service->engine, WEIR_DEFAULT_GRAPH, service->colors) == WEIR_OK;
}

static void keep_report(void *data, const WeirReport *report)
{
    Service *service = data;
    librdf_free_model(service->latest);
    service->latest = new_model(service);
    if (weir_report_add_to_model(report, service->world, service->latest) != WEIR_OK) {
        librdf_free_model(service->latest);
        service->latest = NULL;
    }
}

static enum MHD_Result reply(struct MHD_Connection *client, unsigned code, const char *text)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY);
    MHD_add_response_header(response, "Content-Type", code == 200 ? "text/turtle" : "text/plain");
    enum MHD_Result queued = MHD_queue_response(client, code, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result serve_model(struct MHD_Connection *client, librdf_model *model)
{
    char *text = model ? (char *)librdf_model_to_string(model, NULL, "turtle", NULL, NULL) : NULL;
    enum MHD_Result queued = text ? reply(client, 200, text) : reply(client, 500, "no result\n");
    librdf_free_memory(text);
    return queued;
}

/* An event's time is its arrival; it is never before the last one's, even if the clock is set. */
static enum MHD_Result take_event(Service *service, struct MHD_Connection *client, const Body *body)
{
    if (body->length >= sizeof body->bytes)
        return reply(client, 413, "an event has less than 64 KiB\n");
    if (!body->length || strlen(body->bytes) != body->length)
        return reply(client, 400, "send an event as Turtle text\n");
    WeirTime now = (WeirTime)time(NULL) * 1000;
    WeirTime last = weir_stream_progress(service->observations);
    WeirStatus status =
        weir_stream_put_text(service->observations, body->bytes, now > last ? now : last);
    if (status == WEIR_OK)
        return reply(client, 204, "");
    bool is_clients_fault = status == WEIR_BAD_DATA || status == WEIR_LIMIT;
    return reply(client, is_clients_fault ? 400 : 500, weir_engine_error(service->engine));
}

/* Called once for the headers, then for each piece of the body, and once more at its end. */
static enum MHD_Result handle(void *data, struct MHD_Connection *client, const char *path,
                              const char *method, const char *version, const char *piece,
                              size_t *piece_length, void **request)
{
    (void)version;
    Service *service = data;
    Body *body = *request;
    if (!body)
        return (*request = calloc(1, sizeof *body)) ? MHD_YES : MHD_NO;
    if (*piece_length) {
        if (body->length + *piece_length < sizeof body->bytes)
            memcpy(body->bytes + body->length, piece, *piece_length);
        body->length += *piece_length;
        *piece_length = 0;
        return MHD_YES;
    }
    if (!strcmp(method, "POST") && !strcmp(path, "/observations"))
        return take_event(service, client, body);
    if (!strcmp(method, "GET") && (!strcmp(path, "/latest") || !strcmp(path, "/colors")))
        return serve_model(client, strcmp(path, "/latest") ? service->colors : service->latest);
    return reply(client, 404, "try POST /observations, GET /latest or GET /colors\n");
}

static void free_body(void *data, struct MHD_Connection *client, void **request,
                      enum MHD_RequestTerminationCode why)
{
    (void)data, (void)client, (void)why;
    free(*request);
}

/* Serves on the loopback address until SIGINT or SIGTERM. Port 0 is any free one. */
static bool serve(Service *service, uint16_t port)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGINT);
    sigaddset(&stop, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct MHD_Daemon *server = MHD_start_daemon(
        MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_ERROR_LOG, port, NULL, NULL, handle, service,
        MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_CONNECTION_TIMEOUT, 30U,
        MHD_OPTION_NOTIFY_COMPLETED, free_body, NULL, MHD_OPTION_END);
    if (!server)
        return false;
    printf("http://127.0.0.1:%d/latest\n",
           MHD_get_daemon_info(server, MHD_DAEMON_INFO_BIND_PORT)->port);
    (void)fflush(stdout);
    sigwait(&stop, &(int){0});
    MHD_stop_daemon(server);
    return true;
}

int main(int argc, char **argv)
{
    Service service = {.world = librdf_new_world(), .engine = weir_engine_new()};
    librdf_world_open(service.world);
    service.colors = new_model(&service);
    service.latest = new_model(&service);

    WeirQuery *query = NULL;
    bool ready = service.engine && load_colors(&service) &&
                 weir_engine_register(service.engine, QUERY, &query) == WEIR_OK &&
                 weir_query_subscribe(query, keep_report, &service) == WEIR_OK &&
                 (service.observations = weir_engine_stream(service.engine, COLORS "observations"));
    if (!ready && service.engine)
        (void)fprintf(stderr, "%s\n", weir_engine_error(service.engine));
    bool served = ready && serve(&service, argc > 1 ? (uint16_t)strtoul(argv[1], NULL, 10) : 8080);

    weir_engine_free(service.engine);
    librdf_free_model(service.latest);
    librdf_free_model(service.colors);
    librdf_free_world(service.world);
    return served ? 0 : 1;
}
