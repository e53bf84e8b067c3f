#include "test/w3c/document.h"

#include "test/support/rig.h"

#include <serd/serd.h>
#include <stdio.h>

void suite_init(Suite *suite)
{
    *suite = (Suite){.world = raptor_new_world()};
    memory_init_root(&suite->memory, NULL);
    dictionary_init(&suite->dictionary, &suite->memory);
}

void suite_free(Suite *suite)
{
    dictionary_free(&suite->dictionary);
    raptor_free_world(suite->world);
}

Term suite_iri(Suite *suite, const char *iri)
{
    return intern_iri(&suite->dictionary, text_of(iri));
}

bool has_extension(Term file, const char *extension)
{
    return !strcmp(strrchr(term_string(file).bytes, '.'), extension);
}

void read_text(Term file, Buffer *text)
{
    char *path = raptor_uri_uri_string_to_filename((const uint8_t *)term_string(file).bytes);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        fail_msg("cannot read %s", path);
    for (size_t got = 1; got; text->length += got)
        got = fread(buffer_reserve(text, BUFSIZ), 1, BUFSIZ, stream);
    buffer_text(text);
    (void)fclose(stream);
    raptor_free_memory(path);
}

static Term blank_of(Suite *suite, const uint8_t *written)
{
    char label[128];
    (void)snprintf(label, sizeof label, "f%u_%s", suite->files_read, written);
    return intern_blank(&suite->dictionary, text_of(label));
}

static void add(Document *document, Term subject, Term predicate, Term object)
{
    assert_int_equal(
        ARRAY_PUSH(NULL, &document->statements, (Statement){{subject, predicate, object}}),
        WEIR_OK);
}

static Term term_of(Suite *suite, const raptor_term *term)
{
    if (term->type == RAPTOR_TERM_TYPE_URI)
        return suite_iri(suite, (const char *)raptor_uri_as_string(term->value.uri));
    if (term->type == RAPTOR_TERM_TYPE_BLANK)
        return blank_of(suite, term->value.blank.string);
    const raptor_term_literal_value *literal = &term->value.literal;
    return intern_view(
        &suite->dictionary,
        (WeirTerm){WEIR_LITERAL, (const char *)literal->string, literal->string_len,
                   literal->datatype ? (const char *)raptor_uri_as_string(literal->datatype) : NULL,
                   (const char *)literal->language});
}

static void add_statement(void *data, raptor_statement *read)
{
    Document *document = data;
    Suite *suite = document->suite;
    add(document, term_of(suite, read->subject), term_of(suite, read->predicate),
        term_of(suite, read->object));
}

static void read_rdf_xml(Document *document, const uint8_t *url, Text text)
{
    raptor_parser *parser = raptor_new_parser(document->suite->world, "rdfxml");
    raptor_parser_set_option(parser, RAPTOR_OPTION_NO_NET, NULL, 1);
    raptor_parser_set_statement_handler(parser, document, add_statement);
    raptor_uri *base = raptor_new_uri(document->suite->world, url);
    if (raptor_parser_parse_start(parser, base) ||
        raptor_parser_parse_chunk(parser, (const uint8_t *)text.bytes, text.length, 1))
        fail_msg("cannot parse %s", url);
    raptor_free_uri(base);
    raptor_free_parser(parser);
}

typedef struct {
    Document *document;
    SerdEnv *names;
} Turtle;

static SerdStatus set_base(void *data, const SerdNode *iri)
{
    return serd_env_set_base_uri(((Turtle *)data)->names, iri);
}

static SerdStatus set_prefix(void *data, const SerdNode *name, const SerdNode *iri)
{
    return serd_env_set_prefix(((Turtle *)data)->names, name, iri);
}

static Term resource_of(const Turtle *turtle, const SerdNode *node)
{
    if (node->type == SERD_BLANK)
        return blank_of(turtle->document->suite, node->buf);
    SerdNode expanded = serd_env_expand_node(turtle->names, node);
    Term iri = suite_iri(turtle->document->suite, (const char *)expanded.buf);
    serd_node_free(&expanded);
    return iri;
}

static SerdStatus add_triple(void *data, SerdStatementFlags flags, const SerdNode *graph,
                             const SerdNode *subject, const SerdNode *predicate,
                             const SerdNode *object, const SerdNode *datatype,
                             const SerdNode *language)
{
    (void)flags;
    (void)graph;
    Turtle *turtle = data;
    WeirTerm literal = {WEIR_LITERAL, (const char *)object->buf, object->n_bytes, NULL,
                        language ? (const char *)language->buf : NULL};
    if (datatype && datatype->buf)
        literal.datatype = term_string(resource_of(turtle, datatype)).bytes;
    add(turtle->document, resource_of(turtle, subject), resource_of(turtle, predicate),
        object->type == SERD_LITERAL ? intern_view(&turtle->document->suite->dictionary, literal)
                                     : resource_of(turtle, object));
    return SERD_SUCCESS;
}

/* raptor would take "/./" out of absolute IRIs, which one test forbids. */
static void read_turtle(Document *document, const uint8_t *url, Text text)
{
    SerdNode base = serd_node_from_string(SERD_URI, url);
    Turtle turtle = {document, serd_env_new(&base)};
    SerdReader *reader =
        serd_reader_new(SERD_TURTLE, &turtle, NULL, set_base, set_prefix, add_triple, NULL);
    /* serd 0.30 reads past the end of an empty string. */
    if (text.length && serd_reader_read_string(reader, (const uint8_t *)text.bytes) > SERD_FAILURE)
        fail_msg("cannot parse %s", url);
    serd_reader_free(reader);
    serd_env_free(turtle.names);
}

void document_add_file(Document *document, Term file)
{
    document->suite->files_read++;
    Buffer text = {0};
    read_text(file, &text);
    (has_extension(file, ".rdf") ? read_rdf_xml : read_turtle)(
        document, (const uint8_t *)term_string(file).bytes, buffer_text(&text));
    buffer_free(&text);
}

void document_free(Document *document)
{
    memory_free(document->statements.items);
}

Term document_object(const Document *document, Term subject, const char *predicate, size_t n)
{
    Term sought = suite_iri(document->suite, predicate);
    for (size_t i = 0; i < document->statements.count; i++) {
        const Term *terms = document->statements.items[i].terms;
        if ((!subject || terms[0] == subject) && terms[1] == sought && n-- == 0)
            return terms[2];
    }
    return UNBOUND;
}
