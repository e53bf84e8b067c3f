/* The printer: what it writes for each construct, and that the text parses back to itself. */
#include "test/support/rig.h"

#include "query/parse.h"
#include "query/print.h"

#include <ftw.h>
#include <stdio.h>

#define PROLOGUE "PREFIX : <http://e/>\n\n"

/* False if the text is no query. */
static bool reprint(Buffer *out, Text text, bool only_where)
{
    Dictionary dictionary;
    dictionary_init(&dictionary, NULL);
    Query query = query_make(NULL, &dictionary);
    ParseOptions options = {NULL, DEFAULT_MAX_QUERY_BYTES, DEFAULT_MAX_NESTING};
    Error error;
    bool parsed = query_parse(&query, text, &options, &error) == WEIR_OK;
    if (parsed && only_where)
        print_pattern(out, &query, query.select->where);
    else if (parsed)
        print_query(out, &query);
    query_free(&query);
    dictionary_free(&dictionary);
    return parsed;
}

static void expect_fixed_point(Text printed)
{
    Buffer again = {0};
    if (!reprint(&again, printed, false))
        fail_msg("this does not parse:\n%s", printed.bytes);
    assert_string_equal(buffer_text(&again).bytes, printed.bytes);
    buffer_free(&again);
}

static void expect_query(const char *text, const char *expected)
{
    Buffer printed = {0};
    assert_true(reprint(&printed, text_of(text), false));
    assert_string_equal(buffer_text(&printed).bytes, expected);
    expect_fixed_point(buffer_text(&printed));
    buffer_free(&printed);
}

/* `expected` is NULL for a pattern that is canonical already. */
static void expect_group(const char *group, const char *expected)
{
    Buffer text = {0};
    Buffer printed = {0};
    buffer_printf(&text, PROLOGUE "ASK %s", group);
    assert_true(reprint(&printed, buffer_text(&text), true));
    assert_string_equal(buffer_text(&printed).bytes, expected ? expected : group);
    buffer_free(&text);
    buffer_free(&printed);
}

static void expressions_keep_their_tree(void **state)
{
    (void)state;
    expect_group("{ FILTER (?a - (?b - ?c) - ?d * (?e + 1) / (2 * 3) < -(5)) }", NULL);
    expect_group("{ FILTER ((?a || ?b) && !(?c = 1) || (?d < 1) = (?e IN (1, 2))) }", NULL);
    expect_group("{ FILTER (!(!?a) && NOT EXISTS { ?s :p ?o . } && :f(DISTINCT ?a, -5)) }", NULL);
    expect_group("{ filter(((?v-5)+(?w*2))) }", "{ FILTER (?v - 5 + ?w * 2) }");
}

static void paths_keep_their_tree(void **state)
{
    (void)state;
    expect_group("{ ?s (:a|:b)/^:c*/(^:d)+/^(^a)|!(:e|^:f)|(:g?)* ?o . }", NULL);
    expect_group("{ ?s ((:a/:b))|!:c ?o }", "{ ?s :a/:b|!(:c) ?o . }");
}

static void terms_keep_their_lexical_form(void **state)
{
    (void)state;
    expect_group("{ 01 :p +1.50 . 1e0 :p true . <http://e/a.b/> :p \"\\\"\\n\\u0000\"@en . }",
                 NULL);
    expect_group("{ :s :p '1'^^xsd:decimal, '1.'^^xsd:decimal, '1'^^xsd:integer }",
                 "{ :s :p \"1\"^^xsd:decimal . :s :p \"1.\"^^xsd:decimal . :s :p 1 . }");
    expect_group("{ _:x :p [ :q _:x ] }", "{ _:b1 :p _:b2 . _:b2 :q _:b1 . }");
}

static void dialects_become_rsp_ql(void **state)
{
    (void)state;
    expect_query(PROLOGUE "select ?s { STREAM :s [RANGE 90s] { ?s a :T } }",
                 PROLOGUE "REGISTER ISTREAM <urn:weir:query> AS\nSELECT ?s\n"
                          "FROM NAMED WINDOW <urn:weir:window:1> ON :s [RANGE PT1M30S STEP "
                          "PT0.001S REPORT ON_CONTENT_CHANGE AND NON_EMPTY_CONTENT]\n"
                          "WHERE {\n  WINDOW <urn:weir:window:1> {\n    ?s a :T .\n  }\n}\n");
    expect_query("REGISTER QUERY q AS ASK FROM STREAM <s> [RANGE TRIPLES 5] {}",
                 "REGISTER RSTREAM <q> AS\nASK\nFROM WINDOW ON <s> [TRIPLES 5 STEP 5 REPORT "
                 "ON_WINDOW_CLOSE AND NON_EMPTY_CONTENT]\nWHERE {}\n");
}

static void windows_keep_every_setting(void **state)
{
    (void)state;
    const char *query =
        PROLOGUE "DESCRIBE :a ?b\nFROM :g\nFROM NAMED :h\n"
                 "FROM WINDOW ON :s [RANGE P1D STEP PT1H T0 \"1969-12-31T23:59:59.000Z\"]\n"
                 "FROM WINDOW ON :s [RANGE PT2S STEP PT1S T0 PT0.500S REPORT PERIODIC PT3S]\n"
                 "FROM WINDOW ON :s [ELEMENTS 3 STEP 2 REPORT ON_CONTENT_CHANGE TICK "
                 "BATCH_DRIVEN 2]\n"
                 "FROM WINDOW ON :s [SESSION PT1S REPORT ON_CONTENT_CHANGE TICK TUPLE_DRIVEN]\n"
                 "FROM WINDOW ON :s [ALL]\nFROM WINDOW ON :s [ALL STEP PT1S]\nWHERE {}\n";
    expect_query(query, query);
}

static void modifiers_and_base_are_kept(void **state)
{
    (void)state;
    const char *query =
        "BASE <http://e/>\n\nSELECT DISTINCT ?k (GROUP_CONCAT(DISTINCT ?v; SEPARATOR = \",\") AS "
        "?all)\nWHERE {}\nGROUP BY ?s (IRI(?v) AS ?k) (?v + 1)\nHAVING (COUNT(*) > 1)\n"
        "ORDER BY ?k DESC(?all) ASC(MIN(?v))\nLIMIT 2\nOFFSET 1\nVALUES (?a ?b) {\n  (1 "
        "UNDEF)\n}\n";
    expect_query(query, query);
}

static size_t queries_printed;

static int print_file(const char *path, const struct stat *about, int kind)
{
    const char *extension = strrchr(path, '.');
    if (kind != FTW_F || !extension || strcmp(extension, ".rq") != 0)
        return 0;
    Buffer text = {0};
    Buffer printed = {0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = (size_t)about->st_size;
    text.length = fread(buffer_reserve(&text, size), 1, size, file);
    assert_int_equal(fclose(file), 0);
    if (reprint(&printed, buffer_text(&text), false)) {
        expect_fixed_point(buffer_text(&printed));
        queries_printed++;
    }
    buffer_free(&text);
    buffer_free(&printed);
    return 0;
}

static void every_shared_query_parses_back(void **state)
{
    (void)state;
    const char *folder = shared_path(".");
    if (!folder) {
        skip();
        return;
    }
    assert_int_equal(ftw(folder, print_file, 16), 0);
    print_message("%zu queries\n", queries_printed);
    assert_true(queries_printed > 700);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_keep_their_tree),
        cmocka_unit_test(paths_keep_their_tree),
        cmocka_unit_test(terms_keep_their_lexical_form),
        cmocka_unit_test(dialects_become_rsp_ql),
        cmocka_unit_test(windows_keep_every_setting),
        cmocka_unit_test(modifiers_and_base_are_kept),
        cmocka_unit_test(every_shared_query_parses_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
