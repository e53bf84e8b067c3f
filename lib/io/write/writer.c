#include "io/write/writer.h"

#include "rdf/iri.h"

#include <inttypes.h>

enum {
    SPILL_BYTES = 32768
};

WeirWriter *weir_writer_new(WeirFormat format, WeirWriteFunc write, void *data)
{
    WeirWriter *writer =
        write && format <= WEIR_FORMAT_NQUADS ? memory_alloc(NULL, sizeof *writer) : NULL;
    if (writer)
        *writer = (WeirWriter){.format = format,
                               .write = write,
                               .data = data,
                               .formula_guard = true,
                               .last_time = WEIR_TIME_START};
    return writer;
}

void weir_writer_free(WeirWriter *writer)
{
    if (!writer)
        return;
    for (size_t i = 0; i < writer->columns.count; i++)
        memory_free(writer->columns.items[i]);
    for (size_t i = 0; i < writer->prefixes.count; i++) {
        memory_free((char *)writer->prefixes.items[i].name);
        memory_free((char *)writer->prefixes.items[i].iri);
    }
    memory_free(writer->columns.items);
    memory_free(writer->places.items);
    memory_free(writer->prefixes.items);
    buffer_free(&writer->out);
    buffer_free(&writer->scratch);
    graph_free(&writer->graph);
    memory_free(writer);
}

const char *weir_writer_error(const WeirWriter *writer)
{
    return writer->error.message;
}

void weir_writer_set_formula_guard(WeirWriter *writer, bool guard)
{
    writer->formula_guard = guard;
}

static WeirStatus pass_on(WeirWriter *writer)
{
    size_t length = writer->out.length;
    TRY(buffer_status(&writer->out));
    writer->out.length = 0;
    return length ? writer->write(writer->data, writer->out.bytes, length) : WEIR_OK;
}

WeirStatus writer_spill(WeirWriter *writer)
{
    return writer->out.length >= SPILL_BYTES ? pass_on(writer) : buffer_status(&writer->out);
}

static WeirStatus finish_call(WeirWriter *writer, WeirStatus status)
{
    if (status == WEIR_OK)
        status = pass_on(writer);
    buffer_clear(&writer->out);
    return error_default(&writer->error, status);
}

static bool is_separated(const WeirWriter *writer)
{
    return writer->format == WEIR_FORMAT_CSV || writer->format == WEIR_FORMAT_TSV;
}

static WeirStatus check_form(WeirWriter *writer, WeirForm form, const char *name)
{
    if (form == WEIR_FORM_GRAPH && is_separated(writer))
        return error_set(&writer->error, WEIR_BAD_ARGUMENT,
                         "<%s> gives graphs: choose the format trig, nquads, json or table", name);
    if (form != WEIR_FORM_GRAPH && writer->format >= WEIR_FORMAT_TRIG)
        return error_set(&writer->error, WEIR_BAD_ARGUMENT,
                         "<%s> gives no graph: choose the format table, json, csv or tsv", name);
    return WEIR_OK;
}

static WeirStatus add_column(WeirWriter *writer, const char *name)
{
    for (size_t i = 0; i < writer->columns.count; i++)
        if (!strcmp(writer->columns.items[i], name))
            return WEIR_OK;
    TRY(ARRAY_RESERVE(NULL, &writer->columns, 1));
    char *copy = memory_copy_string(NULL, name);
    return copy ? ARRAY_PUSH(NULL, &writer->columns, copy) : WEIR_NO_MEMORY;
}

static WeirStatus add_columns(WeirWriter *writer, const Query *query, const char *query_name)
{
    if (writer->has_begun)
        return error_set(&writer->error, WEIR_BAD_STATE,
                         "the header is written already: add every query before the first report");
    writer->is_one_shot = !query->windows.count;
    for (size_t i = 0; i < query_column_count(query) && !writer->is_one_shot; i++) {
        const char *name = query_column_name(query, i);
        if (!strcmp(name, "_time") || !strcmp(name, "_query") || !strcmp(name, "_answer"))
            return error_set(&writer->error, WEIR_BAD_QUERY,
                             "?%s of <%s> is the name of one of the format's own columns: rename "
                             "the variable",
                             name, query_name);
    }
    for (size_t i = 0; i < query_column_count(query); i++)
        TRY(add_column(writer, query_column_name(query, i)));
    return query->form == FORM_ASK ? add_column(writer, "_answer") : WEIR_OK;
}

static WeirStatus add_prefixes(WeirWriter *writer, const Query *query)
{
    for (size_t i = 0; i < query->prefixes.count; i++) {
        Prefix prefix = query->prefixes.items[i];
        if (!iri_has_scheme(text_of(prefix.iri)))
            continue;
        TRY(ARRAY_RESERVE(NULL, &writer->prefixes, 1));
        char *name = memory_copy_string(NULL, prefix.name);
        char *iri = name ? memory_copy_string(NULL, prefix.iri) : NULL;
        if (!iri) {
            memory_free(name);
            return WEIR_NO_MEMORY;
        }
        writer->prefixes.items[writer->prefixes.count++] = (Prefix){name, iri};
    }
    return WEIR_OK;
}

WeirStatus writer_declare(WeirWriter *writer, const Query *query, const char *name)
{
    error_clear(&writer->error);
    WeirStatus status = check_form(writer, query_report_form(query), name);
    if (status == WEIR_OK && is_separated(writer))
        status = add_columns(writer, query, name);
    if (status == WEIR_OK && writer->format == WEIR_FORMAT_TRIG && !writer->query_count &&
        !writer->has_begun)
        status = add_prefixes(writer, query);
    writer->query_count += status == WEIR_OK;
    return error_default(&writer->error, status);
}

WeirStatus weir_writer_write_header(WeirWriter *writer)
{
    error_clear(&writer->error);
    if (is_separated(writer) && writer->query_count)
        write_separated_header(writer);
    return finish_call(writer, WEIR_OK);
}

/* Names a graph after where it comes from and when. */
static WeirStatus write_named(WeirWriter *writer, const WeirGraph *graph, const char *source,
                              WeirTime time)
{
    char stamp[WEIR_TIME_TEXT_SIZE];
    weir_time_format(time, stamp);
    writer->graphs_at_last_time = time == writer->last_time ? writer->graphs_at_last_time + 1 : 1;
    writer->last_time = time;
    Buffer *iri = &writer->scratch;
    buffer_clear(iri);
    buffer_printf(iri, "%s%s/%s", iri_has_scheme(text_of(source)) ? "" : "urn:weir:query:", source,
                  stamp);
    if (writer->graphs_at_last_time > 1)
        buffer_printf(iri, "/%" PRIu64, writer->graphs_at_last_time);
    TRY(buffer_status(iri));
    return write_quads(writer, graph, &(TermParts){.kind = WEIR_IRI, .text = buffer_text(iri)},
                       time);
}

static WeirStatus write_graph_report(WeirWriter *writer, const WeirReport *report)
{
    WeirGraph *graph = &writer->graph;
    weir_graph_clear(graph);
    for (size_t row = 0; row < report->row_count; row++)
        TRY(graph_append_terms(graph, report->cells + 3 * row));
    if (writer->format == WEIR_FORMAT_JSON)
        return write_json_report(writer, report, graph);
    if (report->is_one_shot)
        return write_quads(writer, graph, NULL, 0);
    return report->row_count ? write_named(writer, graph, report->query_name, report->time)
                             : WEIR_OK;
}

static WeirStatus write_report(WeirWriter *writer, const WeirReport *report)
{
    if (!writer->query_count)
        TRY(writer_declare(writer, report->query, report->query_name));
    TRY(check_form(writer, report->form, report->query_name));
    if (writer->format == WEIR_FORMAT_TABLE)
        return write_table(writer, report);
    if (report->form == WEIR_FORM_GRAPH)
        return write_graph_report(writer, report);
    return is_separated(writer) ? write_separated(writer, report)
                                : write_json_report(writer, report, NULL);
}

WeirStatus weir_writer_write_report(WeirWriter *writer, const WeirReport *report)
{
    error_clear(&writer->error);
    return finish_call(writer, write_report(writer, report));
}

static WeirStatus check_takes_graphs(WeirWriter *writer)
{
    error_clear(&writer->error);
    if (writer->format == WEIR_FORMAT_JSON || writer->format >= WEIR_FORMAT_TRIG)
        return WEIR_OK;
    return error_set(&writer->error, WEIR_BAD_ARGUMENT,
                     "a graph needs the format trig, nquads or json");
}

WeirStatus weir_writer_write_event(WeirWriter *writer, const WeirGraph *graph, WeirTime time)
{
    TRY(check_takes_graphs(writer));
    TermParts name = parts_of_stored(graph, graph->name);
    if (writer->format == WEIR_FORMAT_JSON)
        return finish_call(writer, write_json_event(writer, graph, time));
    return finish_call(writer, name.kind ? write_quads(writer, graph, &name, time)
                                         : write_named(writer, graph, "urn:weir:event", time));
}

WeirStatus weir_writer_write_graph(WeirWriter *writer, const WeirGraph *graph)
{
    TRY(check_takes_graphs(writer));
    if (writer->format != WEIR_FORMAT_JSON)
        return finish_call(writer, write_quads(writer, graph, NULL, 0));
    WeirStatus status = write_json_ld(writer, graph);
    buffer_put(&writer->out, '\n');
    return finish_call(writer, status);
}
