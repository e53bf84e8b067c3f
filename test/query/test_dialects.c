/* Queries in the manner of those published for other engines, all on one stream of readings. */
#include "test/support/rig.h"

/* The same events go to the stream :s, or to the one of that relative name. */
static void expect_on(const char *stream, const char *query, const char *expected)
{
    static const struct {
        WeirTime time;
        const char *triples;
    } events[] = {{500, "a speed 10. b speed 50"}, {1500, "a speed 30"}, {6500, "b speed 20"}};
    Rig *rig = rig_new(NULL);
    rig_add_data(rig, "a road north. b road south");
    WeirGraph *graph = rig_graph("a limit 25");
    weir_data_add(rig->engine, weir_iri("http://example.org/limits"), graph);
    weir_graph_free(graph);
    rig_register(rig, query);
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        graph = rig_graph(events[i].triples);
        assert_int_equal(
            weir_stream_put(weir_engine_stream(rig->engine, stream), graph, events[i].time),
            WEIR_OK);
        weir_graph_free(graph);
    }
    rig_finish(rig, expected);
}

static void expect(const char *query, const char *expected)
{
    expect_on("http://example.org/s", query, expected);
}

static void test_rsp4j_and_rsp_js(void **state)
{
    (void)state;
    const char *sums = "2000: 90; 4000: 0; 6000: 0; 8000!: 20; ";
    expect_on("in",
              "REGISTER RStream <output> AS select (sum(?v) as ?sum) "
              "FROM NAMED WINDOW <w1> ON STREAM <in> [RANGE 2000 STEP 2000] "
              "WHERE{ WINDOW <w1> { ?s :speed ?v}}",
              sums);
    expect("REGISTER RSTREAM <http://out/stream> AS SELECT (SUM(?v) AS ?sum) "
           "FROM NAMED WINDOW <window> ON :s [RANGE PT2S STEP PT2S] WHERE { ?s :speed ?v . }",
           sums);
    expect("REGISTER STREAM :out COMPUTED EVERY PT2S AS SELECT (SUM(?v) AS ?sum) "
           "FROM NAMED WINDOW :step ON :s [range PT2s] { WINDOW :step { ?range :speed ?v } }",
           sums);
}

static void test_the_community_groups_drafts(void **state)
{
    (void)state;
    expect("SELECT ISTREAM DISTINCT ?s FROM NAMED WINDOW ON STREAM :s [RANGE PT2S SLIDE PT1S] "
           "AS :win WHERE { WINDOW :win { ?s :speed [] } }",
           "1000: a, b; 7000!: b; ");
    expect("REGISTER STREAM :out AS CONSTRUCT DSTREAM { ?s :was ?v } "
           "FROM NAMED WINDOW :w ON :s [RANGE PT2S] { WINDOW :w { ?s :speed ?v } FILTER(?v > 40) }",
           "4000: b was 50; ");
    expect("ASK ISTREAM FROM WINDOW ON :s [RANGE 1s] { :a :speed [] }", "1000: true; ");
}

static void test_c_sparql(void **state)
{
    (void)state;
    expect("REGISTER QUERY Q1-5 AS PREFIX ex:<http://example.org/> SELECT ?road (count (?v) as ?n) "
           "FROM STREAM :s [RANGE 2 s TUMBLING] WHERE { {?s ex:speed ?v.} ?s ex:road ?road } "
           "GROUP BY ?road",
           "2000: north 2, south 1; 8000!: south 1; ");
    expect("select ?s ?v from stream :s [range 2000ms step 2s] from :limits "
           "where {?s :limit ?l. {?s :speed ?v.} Filter(?v<1||?v>?l)}",
           "2000: a 30; 8000!:; ");
    expect("REGISTER QUERY last AS SELECT ?v FROM STREAM :s [RANGE TRIPLES 2] { ?s :speed ?v }",
           "500: 10, 50; 6500: 20, 30; ");
    expect("REGISTER QUERY storm AS ASK FROM STREAM :s [RANGE 2s STEP 2s] "
           "{ ?s :speed ?v } GROUP BY ?s HAVING ( AVG(?v) >= '40'^^xsd:float )",
           "2000: true; 8000!: false; ");
    expect("PREFIX f: <http://larkc.eu/csparql/sparql/jena/ext#> "
           "SELECT ?v (f:timestamp(?s, :speed, ?v) AS ?t) FROM STREAM :s [RANGE 1m TUMBLING] "
           "{ ?s :speed ?v, ?w FILTER (f:timestamp(?s,:speed,?v) > f:timestamp(?s,:speed,?w)) }",
           "60000!: 20 6500, 30 1500; ");
}

static void test_c_sparqls_named_streams(void **state)
{
    (void)state;
    expect("SELECT ?v FROM NAMED STREAM :s [RANGE 1h TUMBLING] { :b :speed ?v }",
           "3600000!: 20, 50; ");
    expect("SELECT ?g ?v FROM NAMED STREAM :s [RANGE 1h TUMBLING] { GRAPH ?g { :b :speed ?v } }",
           "3600000!: s 20, s 50; ");
    expect("SELECT ?v FROM NAMED STREAM :s [RANGE 1h TUMBLING] FROM NAMED :limits "
           "{ GRAPH :s { ?s :speed ?v } GRAPH ?g { ?s :limit [] } }",
           "3600000!: 10, 30; ");
}

static void test_cqels(void **state)
{
    (void)state;
    expect("select ?road ?v where { ?s :road ?road. stream :s [range 2s] {?s :speed ?v.} }",
           "500: north 10, south 50; 1500: north 30; 6500: south 20; ");
    expect("SELECT ?v ?w FROM NAMED :limits WHERE { STREAM :s [NOW] {?s :speed ?v} "
           "STREAM :s [RANGE 3s] {?s :speed ?w} GRAPH :limits {?s :limit ?l} FILTER(?v != ?w) }",
           "1500: 30 10; ");
    expect("SELECT ?s WHERE { STREAM :s [TRIPLES 1] {?s :speed ?v} }",
           "500: b; 1500: a; 6500: b; ");
    expect("SELECT (MAX(?v) AS ?top) WHERE { STREAM :s [ALL] {:a :speed ?v} }",
           "500: 10; 1500: 30; ");
}

static void test_what_both_take_from_jena(void **state)
{
    (void)state;
    expect("PREFIX fn: <http://www.w3.org/2005/xpath-functions#> "
           "SELECT ?s sum(?v) as ?sum (fn:upper-case(fn:substring(str(?s), 20))) "
           "FROM STREAM :s [RANGE 2s TUMBLING] { ?s :speed ?v } GROUP BY ?s HAVING (?sum < 45)",
           "2000: a 40 A; 8000!: b 20 B; ");
    /* RSP-QL keeps to the standard, under which the name is unbound. */
    expect("SELECT (SUM(?v) AS ?sum) FROM WINDOW ON :s [RANGE 2s] { ?s :speed ?v } "
           "HAVING (?sum < 45)",
           "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rsp4j_and_rsp_js),
        cmocka_unit_test(test_the_community_groups_drafts),
        cmocka_unit_test(test_c_sparql),
        cmocka_unit_test(test_c_sparqls_named_streams),
        cmocka_unit_test(test_cqels),
        cmocka_unit_test(test_what_both_take_from_jena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
