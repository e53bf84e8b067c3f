/* Scopes that the planner must keep while it reorders, and joins that it must find. */
#include "test/support/rig.h"

static void expect(const char *where, const char *expected)
{
    Buffer text = {0};
    buffer_printf(&text, "SELECT ?x ?y FROM NAMED WINDOW :w ON :s [RANGE 1s] { %s }", where);
    Rig *rig = rig_new(buffer_text(&text).bytes);
    buffer_free(&text);
    rig_add_data(rig, "a near b. b near c");
    rig_put(rig, 0, "a v 1. b v 2. d v 3");
    rig_finish(rig, expected);
}

static void test_a_filter_sees_its_own_group_only(void **state)
{
    (void)state;
    expect("?x :near ?y WINDOW :w { ?x :v ?v FILTER(?v > 1) }", "1000!: b c; ");
    expect("?x :near ?y WINDOW :w { ?x :v ?v FILTER(!BOUND(?y)) }", "1000!: a b, b c; ");
    expect("?x :near ?z OPTIONAL { WINDOW :w { ?z :v ?y FILTER(?x = :a) } }", "1000!: a -, b -; ");
    expect("?x :near ?z OPTIONAL { WINDOW :w { ?z :v ?y } FILTER(?x = :a) }", "1000!: a 2, b -; ");
    expect("WINDOW :w { ?x :v 1 } GRAPH :absent { FILTER(true) }", "");
}

static bool within_budget(void *data, const WeirQuery *query, uint64_t steps)
{
    (void)data;
    (void)query;
    return steps < 50000;
}

/* The block alone is a million pairs. */
static void test_a_filter_in_a_block_forces_no_cross_product(void **state)
{
    (void)state;
    Rig *rig = rig_new("SELECT ?a ?b FROM NAMED WINDOW :w ON :s [RANGE 1s] "
                       "{ WINDOW :w { ?a :v ?x . ?b :v ?y FILTER(?x < ?y) } ?a :near ?b }");
    weir_engine_set_watch(rig->engine, within_budget, NULL);
    rig_add_data(rig, "n1 near n2. n4 near n3");
    Buffer triples = {0};
    for (int i = 0; i < 1000; i++)
        buffer_printf(&triples, "n%d v %d. ", i, i);
    rig_put(rig, 0, buffer_text(&triples).bytes);
    buffer_free(&triples);
    rig_finish(rig, "1000!: n1 n2; ");
}

/* A chain of 1,000 links has half a million connected pairs. */
static void test_a_closure_starts_from_the_rows_that_it_joins(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"?a :next+ ?b", "n998 n1000, n998 n999"},
        {"?b :next+ ?a ; :end 0", "n998 n0"},
        {"?a :next/:next* ?b . ?b :end 1", "n998 n1000"},
        {"?a (:next+|:other) ?b FILTER(?b != :n999)", "n998 n1000"},
        {"?a ^(:next+/:next) ?b . ?b :end 0", "n998 n0"},
        {"OPTIONAL { ?a :next+ ?b . ?b :label ?l FILTER(?l < 1000) }", "n998 n999"},
        {"MINUS { ?a :next+ ?b . ?b :end 0 }", "n998 -"},
        {"FILTER EXISTS { ?a :next+ ?b }", "n998 -"},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Buffer text = {0};
        buffer_printf(&text,
                      "SELECT ?a ?b FROM NAMED WINDOW :w ON :s [RANGE 1s] "
                      "{ WINDOW :w { ?a :v 1 } %s }",
                      cases[k][0]);
        Rig *rig = rig_new(buffer_text(&text).bytes);
        weir_engine_set_watch(rig->engine, within_budget, NULL);
        buffer_clear(&text);
        for (int i = 0; i < 1000; i++)
            buffer_printf(&text, "n%d next n%d. n%d label %d. ", i, i + 1, i + 1, i + 1);
        buffer_puts(&text, "n0 end 0. n1000 end 1");
        rig_add_data(rig, buffer_text(&text).bytes);
        rig_put(rig, 0, "n998 v 1");
        buffer_clear(&text);
        buffer_printf(&text, "1000!: %s; ", cases[k][1]);
        rig_finish(rig, buffer_text(&text).bytes);
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_filter_sees_its_own_group_only),
        cmocka_unit_test(test_a_filter_in_a_block_forces_no_cross_product),
        cmocka_unit_test(test_a_closure_starts_from_the_rows_that_it_joins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
