/* TriG and N-Quads. A named graph comes after its prov:generatedAtTime, as the readers expect. */
#include "io/write/writer.h"

#include "rdf/vocabulary.h"

static Prefixes prefixes_of(const WeirWriter *writer)
{
    return (Prefixes){writer->prefixes.items, writer->prefixes.count};
}

static void put_term(WeirWriter *writer, TermParts term, const char *after)
{
    if (writer->format == WEIR_FORMAT_TRIG)
        spell_turtle(&writer->out, &term, prefixes_of(writer));
    else
        spell_ntriples(&writer->out, &term);
    buffer_puts(&writer->out, after);
}

static void put_prefixes(WeirWriter *writer)
{
    for (size_t i = 0; i < writer->prefixes.count && !writer->has_begun; i++) {
        buffer_printf(&writer->out, "@prefix %s: ", writer->prefixes.items[i].name);
        spell_iri(&writer->out, text_of(writer->prefixes.items[i].iri), NO_PREFIXES);
        buffer_puts(&writer->out, i + 1 < writer->prefixes.count ? " .\n" : " .\n\n");
    }
    writer->has_begun = true;
}

static void put_stamp(WeirWriter *writer, const TermParts *name, WeirTime time)
{
    char stamp[WEIR_TIME_TEXT_SIZE];
    Text text = {stamp, weir_time_format(time, stamp)};
    put_term(writer, *name, " ");
    put_term(writer, (TermParts){.kind = WEIR_IRI, .text = TEXT(NS_PROV "generatedAtTime")}, " ");
    put_term(writer, (TermParts){WEIR_LITERAL, TYPE_DATE_TIME, text, datatype_iri(TYPE_DATE_TIME)},
             " .\n");
}

static void put_nquad(WeirWriter *writer, const WeirGraph *graph, size_t index,
                      const TermParts *name)
{
    const StoredTriple *triple = &graph->triples.items[index];
    put_term(writer, parts_of_stored(graph, triple->subject), " ");
    put_term(writer, parts_of_stored(graph, triple->predicate), " ");
    put_term(writer, parts_of_stored(graph, triple->object), " ");
    if (name)
        put_term(writer, *name, " ");
    buffer_puts(&writer->out, ".\n");
}

static void put_turtle(WeirWriter *writer, const WeirGraph *graph, size_t index, const char *indent)
{
    const StoredTriple *triple = &graph->triples.items[index];
    bool goes_on = index + 1 < graph->triples.count && triple[1].subject.at == triple->subject.at;
    buffer_puts(&writer->out, indent);
    if (index && triple[-1].subject.at == triple->subject.at)
        buffer_puts(&writer->out, "    ");
    else
        put_term(writer, parts_of_stored(graph, triple->subject), " ");
    if (text_equal(graph_text(graph, triple->predicate), TEXT(NS_RDF "type")))
        buffer_puts(&writer->out, "a ");
    else
        put_term(writer, parts_of_stored(graph, triple->predicate), " ");
    put_term(writer, parts_of_stored(graph, triple->object), goes_on ? " ;\n" : " .\n");
}

WeirStatus write_quads(WeirWriter *writer, const WeirGraph *graph, const TermParts *name,
                       WeirTime time)
{
    bool in_block = name && writer->format == WEIR_FORMAT_TRIG;
    put_prefixes(writer);
    if (name)
        put_stamp(writer, name, time);
    if (in_block)
        put_term(writer, *name, " {\n");
    for (size_t i = 0; i < graph->triples.count; i++) {
        if (writer->format == WEIR_FORMAT_TRIG)
            put_turtle(writer, graph, i, in_block ? "    " : "");
        else
            put_nquad(writer, graph, i, name);
        TRY(writer_spill(writer));
    }
    buffer_puts(&writer->out, in_block ? "}\n" : "");
    return WEIR_OK;
}
