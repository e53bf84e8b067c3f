/* Random streams, windows and queries through both R2R operators: every report must be the same.
 * WEIR_TEST_RUNS and WEIR_TEST_SEED choose another series. */
#include "test/support/rig.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    uint64_t seed;
    uint64_t draws;
    Buffer *text;
    bool mixed_values; /* or only values that rasqal itself compares */
} Dice;

static size_t roll(Dice *dice, size_t sides)
{
    return hash_draw(dice->seed, dice->draws++) % sides;
}

static void expand(Dice *dice, const char *template, int depth);

/* A grammar. In a choice, %x stands for one of the choices of rule x. Past a depth only the first
 * is taken, which does not recur. */
static const struct {
    char name;
    const char *choices[24];
} RULES[] = {
    {'Q', {"REGISTER %R :out AS %F"}},
    {'R', {"RSTREAM", "RSTREAM", "ISTREAM", "DSTREAM"}},
    {'F',
     {"SELECT * %D { %G }", "SELECT * %D { %G }", "SELECT * %D { %G }", "SELECT ?a ?x %D { %G }",
      "SELECT DISTINCT ?b %D { %G }", "ASK %D { %G }",
      "CONSTRUCT { ?a :made ?b . ?a :with ?x } %D { %G }", "SELECT (%A AS ?m) (%A AS ?n) %D { %G }",
      "SELECT ?a (%A AS ?m) %D { %G } GROUP BY ?a HAVING (COUNT(*) < 4)",
      "SELECT ?k (%A AS ?m) %D { %G } GROUP BY (?x > 1 AS ?k)",
      "SELECT ?a (?x * 2 AS ?m) %D { %G } ORDER BY DESC(?x) ?b LIMIT 3 OFFSET 1",
      "SELECT * %D { %G } VALUES ?a { :n0 :n1 }"}},
    {'A',
     {"COUNT(*)", "COUNT(?b)", "COUNT(DISTINCT *)", "COUNT(DISTINCT ?a)", "SUM(?x)", "SUM(?y)",
      "AVG(?x)", "MIN(?x)", "MAX(?y)", "SAMPLE(?b)", "GROUP_CONCAT(?x; SEPARATOR='|')"}},
    {'D',
     {"FROM NAMED WINDOW :w ON :s [%W] FROM NAMED WINDOW :u ON :t [%W]",
      "FROM NAMED WINDOW :w ON :s [%W] FROM NAMED WINDOW :u ON :s [%W] FROM WINDOW ON :t [%W]"}},
    {'W', {"%S", "%S REPORT %P", "%S REPORT ON_CONTENT_CHANGE TICK %K", "NOW"}},
    {'S',
     {"RANGE 8ms", "RANGE 20ms STEP 5ms", "RANGE 30ms STEP 7ms T0 2ms", "RANGE 4ms STEP 9ms",
      "ELEMENTS 6 STEP 2", "TRIPLES 15 STEP 4", "SESSION 3ms", "ALL STEP 10ms", "ALL"}},
    {'P',
     {"ON_WINDOW_CLOSE AND NON_EMPTY_CONTENT", "PERIODIC 6ms", "ON_CONTENT_CHANGE",
      "ON_WINDOW_CLOSE AND ON_CONTENT_CHANGE"}},
    {'K', {"TIME_DRIVEN", "TUPLE_DRIVEN", "BATCH_DRIVEN 3"}},
    {'G',
     {"WINDOW :w { %T %E }", "WINDOW :w { ?a :v ?x . %E %E }", "WINDOW :w { ?a :v ?x . %O } %E",
      "WINDOW :w { ?a :p ?b . %E } WINDOW :u { %T } %E", "%T WINDOW :u { %T %E } %E",
      "WINDOW :w { ?a :v ?x ; :p ?b . %O %O FILTER (%C) }",
      "WINDOW :w { ?a :v ?x . ?b :v ?y } FILTER (%C)", "WINDOW :w { %E %E %E }",
      "WINDOW :w { ?a :v ?x OPTIONAL { ?a :q ?c OPTIONAL { ?c :v ?y } } } FILTER (%C)",
      "WINDOW :w { ?a :v ?x ; :p ?b OPTIONAL { ?b :q ?c OPTIONAL { ?c :v ?y } FILTER (%C) } }"}},
    {'E',
     {"%T", "%T", "", "%O", "%O", "{ %T %E } UNION { %E }", "FILTER (%C)", "FILTER (%C)",
      "{ %T %E }", "WINDOW :u { %T %E }", "GRAPH :g { %T %E }", "{ %T BIND (%X + 1 AS ?z) }",
      "FILTER (%X * 2 > %X || isIRI(?c))"}},
    {'O',
     {"OPTIONAL { %T }", "OPTIONAL { ?a :q ?c }", "OPTIONAL { %T %E }", "OPTIONAL { %E }",
      "OPTIONAL { ?a :q ?c . ?c :v ?y FILTER (%C) }", "OPTIONAL { ?a :p ?d FILTER (%C) }",
      "OPTIONAL { ?a :q ?c OPTIONAL { ?c :v ?y FILTER (?y %L %N) } }",
      "OPTIONAL { ?a :q ?c OPTIONAL { ?c :v ?y } FILTER (%C) }",
      "OPTIONAL { ?a :q ?e OPTIONAL { ?e :p ?f OPTIONAL { ?f :q ?g } } OPTIONAL { ?e :q ?h } }",
      "OPTIONAL { WINDOW :u { ?a :p ?i } }"}},
    {'T',
     {"?a :v ?x .", "?a :p ?b .", "?b :v ?y .", "%V :p %V .", "%V :q %V .", "?a ?p ?b .",
      "?b :v ?x .", "?a :v %N .", "[] :q ?a .", ":n0 :p :n1 .", "?a ?b ?a .",
      "?j prov:generatedAtTime ?t ."}},
    {'V', {"?a", "?a", "?b", "?b", "?c", ":n0", ":n1"}},
    {'C',
     {"?x %L %N", "%X %L %X", "?y %L %X", "%V = %V", "%V != %V", "BOUND(?c)", "!BOUND(?y)",
      "(%C) && (%C)", "(%C) || (%C)", "!(%C)"}},
    {'L', {"<", "<=", "=", "!=", ">=", ">"}},
    {'X', {"?x", "?x", "?y", "%N"}},
    {'N', {"1", "2", "2.0", "1.5e0", "-1", "0"}},
    /* Events, in the rig's notation. */
    {'e', {"%t", "%t %t", "%t %t %t", "%t %t %t %t", "%t %t %t %t %t %t", ""}},
    {'t', {"%n p %n. ", "%n q %n. ", "%n v %v. "}},
    {'n', {"n0", "n1", "n2", "n3", "_:b"}},
    {'v', {"1", "2", "3", "2.0", "01", "1.5e0", "-1", "0.1", "-0e0", "4294967297"}},
    {'m',
     {"1", "2", "'a'", "'b'", "'2'", "n0", "NaN", "INF", "9007199254740993", "9007199254740992",
      "1.0000000000000002e0", "2.00000000000000001", "1e", "99999999999999999999"}},
};

static void expand_rule(Dice *dice, char name, int depth)
{
    size_t rule = 0;
    while (RULES[rule].name != (name == 'v' && dice->mixed_values ? 'm' : name))
        rule++;
    size_t count = 1;
    while (RULES[rule].choices[count])
        count++;
    bool recurs = strchr("EOC", name) != NULL;
    expand(dice, RULES[rule].choices[recurs && depth > 3 ? 0 : roll(dice, count)], depth + recurs);
}

static void expand(Dice *dice, const char *template, int depth)
{
    for (const char *c = template; *c; c++) {
        if (*c == '%')
            expand_rule(dice, *++c, depth);
        else
            buffer_put(dice->text, *c);
    }
}

static const char *generate(Dice *dice, const char *template)
{
    buffer_clear(dice->text);
    expand(dice, template, 0);
    return buffer_text(dice->text).bytes;
}

static void change_static_data(Rig *rig, Dice *dice)
{
    WeirGraph *graph = rig_graph(generate(dice, "%t %t %t %t"));
    WeirTerm name = roll(dice, 2) ? WEIR_DEFAULT_GRAPH : weir_iri("http://example.org/g");
    WeirStatus status =
        (roll(dice, 4) ? weir_data_add : weir_data_remove)(rig->engine, name, graph);
    assert_true(status == WEIR_OK || status == WEIR_NOT_FOUND);
    weir_graph_free(graph);
}

/* Some events come late, and some bear the name that GRAPH asks for. */
static void put_events(Rig *rig, Dice *dice)
{
    WeirTime time = 0;
    for (size_t i = 0; i < 30; i++) {
        if (i < 3 || !roll(dice, 10))
            change_static_data(rig, dice);
        time += (WeirTime)roll(dice, 5);
        WeirGraph *graph = rig_graph(generate(dice, "%e"));
        if (roll(dice, 2))
            assert_int_equal(weir_graph_set_name(graph, weir_iri("http://example.org/g")), WEIR_OK);
        WeirStream *stream = rig_stream(rig, roll(dice, 3) ? "s" : "t");
        (void)weir_stream_put(stream, graph, roll(dice, 10) ? time : time - 4);
        weir_graph_free(graph);
    }
    (void)weir_engine_finish(rig->engine);
}

/* The rig's query is NULL if it was refused. */
static Rig *run(WeirR2R r2r, uint64_t seed, Buffer *query)
{
    Rig *rig = rig_new(NULL);
    Buffer event = {0};
    Dice dice = {.seed = seed, .text = query, .mixed_values = seed % 4 == 0};
    weir_engine_set_r2r(rig->engine, r2r);
    WeirStatus status = rig_try_register(rig, generate(&dice, "%Q"), &rig->query);
    if (status == WEIR_OK) {
        assert_int_equal(weir_query_subscribe(rig->query, rig_log_report, rig), WEIR_OK);
        dice.text = &event;
        put_events(rig, &dice);
    } else {
        rig->query = NULL;
        if (r2r != WEIR_R2R_RASQAL || status != WEIR_UNSUPPORTED)
            fail_msg("%s\n%s", query->bytes, weir_engine_error(rig->engine));
    }
    buffer_free(&event);
    return rig;
}

/* A query that rasqal had to stop must be right up to there. Gives true if it ran to the end. */
static bool compare_with_incremental(Rig *rasqal, uint64_t seed, Buffer *query)
{
    Rig *incremental = run(WEIR_R2R_INCREMENTAL, seed, query);
    Text expected = buffer_text(&incremental->log);
    Text found = buffer_text(&rasqal->log);
    bool stopped = weir_query_status(rasqal->query) != WEIR_OK;
    assert_int_equal(weir_query_status(incremental->query), WEIR_OK);
    if (stopped)
        assert_contains(weir_query_error(rasqal->query), "inside OPTIONAL on this data");
    if (!(stopped ? text_starts_with(expected, found) : text_equal(expected, found)))
        fail_msg("seed %" PRIu64 ": %s\nincremental: %.300s\nrasqal:      %.300s", seed,
                 query->bytes, expected.bytes, found.bytes);
    rig_free(incremental);
    return !stopped;
}

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *value = getenv(name);
    return value ? strtoull(value, NULL, 10) : otherwise;
}

static void both_operators_give_the_same_reports(void **state)
{
    (void)state;
    uint64_t first = setting("WEIR_TEST_SEED", 1);
    uint64_t runs = setting("WEIR_TEST_RUNS", 600);
    uint64_t compared = 0;
    uint64_t with_rows = 0;
    Buffer query = {0};
    for (uint64_t seed = first; seed < first + runs; seed++) {
        Rig *rasqal = run(WEIR_R2R_RASQAL, seed, &query);
        if (rasqal->query && compare_with_incremental(rasqal, seed, &query)) {
            compared++;
            with_rows += strstr(buffer_text(&rasqal->log).bytes, ": ") != NULL;
        }
        rig_free(rasqal);
    }
    buffer_free(&query);
    print_message("%" PRIu64 " queries compared, %" PRIu64 " with rows\n", compared, with_rows);
    assert_true(compared >= runs / 2 && with_rows >= runs / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_operators_give_the_same_reports)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
