/* Media types, and the library's formats that they stand for. */
#ifndef WEIR_SERVICE_FORMATS_H
#define WEIR_SERVICE_FORMATS_H

#include "http/exchange.h"

#include <weir/writer.h>

#define TYPE_JSON "application/json"
#define TYPE_JSON_LD "application/ld+json"
#define TYPE_TURTLE "text/turtle"
#define TYPE_RESULTS_JSON "application/sparql-results+json"
#define TYPE_RESULTS_XML "application/sparql-results+xml"
#define TYPE_FORM "application/x-www-form-urlencoded"
#define GRAPH_TYPES                                                                                \
    TYPE_TURTLE, TYPE_JSON_LD, "application/n-triples", "application/trig", "application/n-quads"

WeirFormat format_of_type(const char *type);

/* The reader's input-format for the body. NULL if the type leaves it to the content. */
bool format_of_body(Exchange *exchange, const char **format);

/* Answers 200 with the graph, in one of GRAPH_TYPES. */
void answer_with_graph(Exchange *exchange, const WeirGraph *graph, const char *type);

/* Answers with the value, and releases it. */
void answer_with_json(Exchange *exchange, int status, json_object *value);

#endif
