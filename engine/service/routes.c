/* openapi.json describes this table, and a test holds the two together. */
#include "routes.h"

#include "front/front.h"
#include "state/state.h"

#include <ctype.h>

#define READING " input-format events time-property time-unit timezone columns map "

static const Route routes[] = {
    {"/", "GET", NULL, .front = page_home},
    {"/console/{name}", "GET", NULL, .front = page_console},
    {"/health", "GET", NULL, .front = page_health},
    {"/metrics", "GET", NULL, .front = page_metrics},
    {"/openapi.json", "GET", NULL, .front = page_openapi},
    {"/streams", "GET", "", .front = page_catalogue},
    {"/streams/{name}", "GET", "", .front = page_resource},
    {"/streams/{name}", "PUT", READING "iri lateness arrival-time interval idle-timeout max-jump ",
     .change = streams_create},
    {"/streams/{name}", "POST", READING "time ", .change = events_post},
    {"/streams/{name}", "DELETE", "", .change = streams_delete},
    {"/streams/{name}/progress", "POST", " time at-end ", .change = events_advance},
    {"/streams/{name}/events", "GET", " input-format follow ack access_token ",
     .front = follow_events},
    {"/queries", "GET", "", .front = page_catalogue},
    {"/queries/{name}", "GET", "", .front = page_resource},
    {"/queries/{name}", "PUT", " seed r2r entailment dry-run ", .change = queries_register},
    {"/queries/{name}", "POST", " action ", .change = queries_act},
    {"/queries/{name}", "DELETE", "", .change = queries_delete},
    {"/queries/{name}/results", "GET", " last-event-id access_token ", .front = follow_results},
    {"/data", "GET", " default graph ", .read = graphs_get},
    {"/data", "PUT", " default graph ", .change = graphs_put},
    {"/data", "POST", " default graph ", .change = graphs_post},
    {"/data", "DELETE", " default graph ", .change = graphs_delete},
    /* SPARQL clients add parameters of their own, such as format and output. */
    {"/sparql", "GET", NULL, .read = sparql_answer},
    {"/sparql", "POST", NULL, .read = sparql_answer},
};

static bool path_matches(const char *pattern, const char *path)
{
    size_t fixed = strcspn(pattern, "{");
    if (!pattern[fixed])
        return string_is(pattern, path);
    return strncmp(pattern, path, fixed) == 0 && path[fixed] && path[fixed] != '/' &&
           string_is(strchr(pattern, '}') + 1, strchrnul(path + fixed, '/'));
}

/* A name is the same text in a URL, an IRI, a header and a metric's label. */
static bool take_name(Exchange *exchange)
{
    const char *brace = strchr(exchange->route->path, '{');
    if (!brace)
        return true;
    const char *name = exchange->path + (brace - exchange->route->path);
    size_t length = strcspn(name, "/");
    bool good = length <= 128;
    for (size_t i = 0; i < length; i++)
        good &= isalnum((unsigned char)name[i]) || name[i] == '_' || (i && strchr(".~-", name[i]));
    if (!good)
        return exchange_refuse(exchange, string_is(exchange->method, "PUT") ? 400 : 404,
                               "a name is up to 128 ASCII letters, digits and '_', and after the "
                               "first also '.', '~' and '-'");
    exchange->name = allocated(strndup(name, length));
    return true;
}

/* A misspelt option that did nothing would give wrong results in silence. */
static bool check_parameters(Exchange *exchange)
{
    const char *known = exchange->route->parameters;
    for (size_t i = 0; known && i < exchange->parameters.count; i++) {
        Field field = exchange->parameters.items[i];
        char *word = string_printf(" %s ", field.name);
        bool found = !strchr(field.name, ' ') && strstr(known, word);
        free(word);
        if (!found)
            return exchange_refuse(exchange, 400, "there is no parameter '%s' here; %s%s",
                                   field.name, *known ? "there are:" : "there are none", known);
        if (exchange_parameter(exchange, field.name) != field.value)
            return exchange_refuse(exchange, 400, "'%s' is given twice", field.name);
    }
    return true;
}

static void answer_without_route(Exchange *exchange)
{
    Bytes allowed = {0};
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (path_matches(routes[i].path, exchange->path))
            bytes_printf(&allowed, "%s%s, ", routes[i].method,
                         string_is(routes[i].method, "GET") ? ", HEAD" : "");
    if (!allowed.length) {
        exchange_refuse(exchange, 404, "there is nothing at %s: /openapi.json lists the routes",
                        exchange->path);
        return;
    }
    bytes_add_string(&allowed, "OPTIONS");
    if (string_is(exchange->method, "OPTIONS"))
        exchange_answer(exchange, 204, NULL);
    else
        exchange_refuse(exchange, 405, "the methods here are %s", allowed.data);
    fields_add(&exchange->answer_headers, "Allow", allowed.data);
    bytes_free(&allowed);
}

bool route_find(Exchange *exchange)
{
    const char *method = string_is(exchange->method, "HEAD") ? "GET" : exchange->method;
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (string_is(routes[i].method, method) && path_matches(routes[i].path, exchange->path)) {
            exchange->route = &routes[i];
            return take_name(exchange) && check_parameters(exchange);
        }
    }
    answer_without_route(exchange);
    return false;
}
