#include "formats.h"

WeirFormat format_of_type(const char *type)
{
    if (strstr(type, "json"))
        return WEIR_FORMAT_JSON;
    if (string_is(type, "text/csv"))
        return WEIR_FORMAT_CSV;
    if (string_is(type, "text/tab-separated-values"))
        return WEIR_FORMAT_TSV;
    return string_starts(type, "application/n-") ? WEIR_FORMAT_NQUADS : WEIR_FORMAT_TRIG;
}

bool format_of_body(Exchange *exchange, const char **format)
{
    static const struct {
        const char *type;
        const char *format;
    } inputs[] = {
        {TYPE_TURTLE, "turtle"},
        {"application/x-turtle", "turtle"},
        {"application/trig", "trig"},
        {"application/x-trig", "trig"},
        {"application/n-triples", "ntriples"},
        {"application/n-quads", "nquads"},
        {"text/x-nquads", "nquads"},
        {"application/rdf+xml", "rdfxml"},
        {"text/csv", "csv"},
        {"text/tab-separated-values", "csv"},
        {TYPE_JSON, "jsonl"},
        {"application/jsonl", "jsonl"},
        {"application/jsonlines", "jsonl"},
        {"application/x-ndjson", "jsonl"},
        {"application/ndjson", "jsonl"},
        /* What clients send when they are told no type. */
        {TYPE_FORM, NULL},
        {"text/plain", NULL},
        {"application/octet-stream", NULL},
        {"application/gzip", NULL},
    };
    const char *type = exchange_header(exchange, "content-type");
    *format = NULL;
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        if (exchange_has_type(exchange, inputs[i].type)) {
            *format = inputs[i].format;
            return true;
        }
    }
    return !type || !*type ||
           exchange_refuse(exchange, 415,
                           "%s is no input format: send text/turtle, application/trig, "
                           "application/n-triples, application/n-quads, application/rdf+xml, "
                           "text/csv or application/jsonl",
                           type);
}

void answer_with_graph(Exchange *exchange, const WeirGraph *graph, const char *type)
{
    WeirWriter *writer =
        allocated(weir_writer_new(format_of_type(type), bytes_write, &exchange->answer));
    WeirStatus status = weir_writer_write_graph(writer, graph);
    if (status == WEIR_OK)
        exchange_answer(exchange, 200, type);
    else
        exchange_refuse_for(exchange, status, weir_writer_error(writer));
    weir_writer_free(writer);
}

void answer_with_json(Exchange *exchange, int status, json_object *value)
{
    bytes_take_json(&exchange->answer, value);
    bytes_add_string(&exchange->answer, "\n");
    exchange_answer(exchange, status, TYPE_JSON);
}
