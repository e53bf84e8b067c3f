/* The suite's expected results, in each of its formats. */
#include "test/w3c/answer.h"

#include "test/support/rig.h"

#include <json.h>

#define RS "http://www.w3.org/2001/sw/DataAccess/tests/result-set#"

/* `kind` is as both formats spell it. */
static void bind_spelled(Answer *answer, const char *variable, const char *kind, WeirTerm term)
{
    term.kind = !strcmp(kind, "uri")     ? WEIR_IRI
                : !strcmp(kind, "bnode") ? WEIR_BLANK
                                         : WEIR_LITERAL;
    answer_bind(answer, variable, intern_view(&answer->heading->suite->dictionary, term));
}

typedef struct {
    Answer *answer;
    const char *variable;
    Buffer text;
} XmlReader;

static const char *element_name(raptor_xml_element *element)
{
    return (const char *)raptor_qname_get_local_name(raptor_xml_element_get_name(element));
}

static const char *attribute(raptor_xml_element *element, const char *name)
{
    raptor_qname **attributes = raptor_xml_element_get_attributes(element);
    for (int i = 0; i < raptor_xml_element_get_attributes_count(element); i++)
        if (!strcmp((const char *)raptor_qname_get_local_name(attributes[i]), name))
            return (const char *)raptor_qname_get_value(attributes[i]);
    return NULL;
}

static void start_element(void *data, raptor_xml_element *element)
{
    XmlReader *reader = data;
    buffer_clear(&reader->text);
    if (!strcmp(element_name(element), "result"))
        answer_add_row(reader->answer);
    else if (!strcmp(element_name(element), "binding"))
        reader->variable = attribute(element, "name");
}

static void add_characters(void *data, raptor_xml_element *element, const uint8_t *text, int length)
{
    (void)element;
    buffer_append(&((XmlReader *)data)->text, (Text){(const char *)text, (size_t)length});
}

static void end_element(void *data, raptor_xml_element *element)
{
    XmlReader *reader = data;
    const char *name = element_name(element);
    Text text = buffer_text(&reader->text);
    if (!strcmp(name, "boolean"))
        answer_set_boolean(reader->answer, text_equal(text_trim(text), TEXT("true")));
    else if (!strcmp(name, "uri") || !strcmp(name, "bnode") || !strcmp(name, "literal"))
        bind_spelled(
            reader->answer, reader->variable, name,
            (WeirTerm){.text = text.bytes,
                       .length = text.length,
                       .datatype = attribute(element, "datatype"),
                       .language = (const char *)raptor_xml_element_get_language(element)});
}

static void read_xml(Answer *answer, Text text)
{
    XmlReader reader = {.answer = answer};
    raptor_locator locator = {0};
    raptor_sax2 *sax = raptor_new_sax2(answer->heading->suite->world, &locator, &reader);
    raptor_sax2_set_start_element_handler(sax, start_element);
    raptor_sax2_set_characters_handler(sax, add_characters);
    raptor_sax2_set_cdata_handler(sax, add_characters);
    raptor_sax2_set_end_element_handler(sax, end_element);
    raptor_sax2_parse_start(sax, NULL);
    assert_int_equal(raptor_sax2_parse_chunk(sax, (const uint8_t *)text.bytes, text.length, 0), 0);
    assert_int_equal(raptor_sax2_parse_chunk(sax, NULL, 0, 1), 0);
    raptor_free_sax2(sax);
    buffer_free(&reader.text);
}

static const char *member(json_object *object, const char *name)
{
    return json_object_get_string(json_object_object_get(object, name));
}

static void read_json(Answer *answer, Text text)
{
    json_object *root = json_tokener_parse(text.bytes);
    assert_non_null(root);
    json_object *rows = json_object_object_get(json_object_object_get(root, "results"), "bindings");
    if (!rows)
        answer_set_boolean(answer, !strcmp(member(root, "boolean"), "true"));
    for (size_t i = 0; rows && i < json_object_array_length(rows); i++) {
        answer_add_row(answer);
        json_object_iter cell;
        json_object_object_foreachC(json_object_array_get_idx(rows, i), cell)
        {
            WeirTerm term = weir_literal(member(cell.val, "value"), member(cell.val, "datatype"));
            term.language = member(cell.val, "xml:lang");
            bind_spelled(answer, cell.key, member(cell.val, "type"), term);
        }
    }
    json_object_put(root);
}

/* The n-th solution: by its rs:index, if it has one. */
static Term nth_solution(const Document *document, size_t n)
{
    Term solution = UNBOUND;
    for (size_t i = 0; (solution = document_object(document, UNBOUND, RS "solution", i)); i++) {
        Term index = document_object(document, solution, RS "index", 0);
        double place = (double)i + 1;
        term_nearest_double(index, &place);
        if (place == (double)n + 1)
            break;
    }
    return solution;
}

static void read_result_set(Answer *answer, const Document *document)
{
    Term boolean = document_object(document, UNBOUND, RS "boolean", 0);
    if (boolean)
        answer_set_boolean(answer, boolean == TERM_TRUE);
    for (size_t n = 0; document_object(document, UNBOUND, RS "solution", n); n++) {
        Term solution = nth_solution(document, n);
        assert_true(solution);
        answer_add_row(answer);
        Term binding = UNBOUND;
        for (size_t i = 0; (binding = document_object(document, solution, RS "binding", i)); i++)
            answer_bind(answer,
                        term_string(document_object(document, binding, RS "variable", 0)).bytes,
                        document_object(document, binding, RS "value", 0));
    }
}

static void read_graph(Answer *answer, const Document *document)
{
    static const char *const columns[] = {"subject", "predicate", "object"};
    for (size_t i = 0; i < document->statements.count; i++) {
        answer_add_row(answer);
        for (size_t k = 0; k < COUNT_OF(columns); k++)
            answer_bind(answer, columns[k], document->statements.items[i].terms[k]);
    }
    answer_drop_repeats(answer);
}

void answer_read_file(Answer *answer, Term file, WeirForm form)
{
    if (has_extension(file, ".srx") || has_extension(file, ".srj")) {
        Buffer text = {0};
        read_text(file, &text);
        (has_extension(file, ".srx") ? read_xml : read_json)(answer, buffer_text(&text));
        buffer_free(&text);
        return;
    }
    Document document = {.suite = answer->heading->suite};
    document_add_file(&document, file);
    (form == WEIR_FORM_GRAPH ? read_graph : read_result_set)(answer, &document);
    document_free(&document);
}
