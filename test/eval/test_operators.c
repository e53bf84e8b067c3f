/* Each operator under expiry. The window holds the first event, then both, then the second. */
#include "test/support/rig.h"

#define FROM " FROM WINDOW ON :s [RANGE 2ms STEP 1ms] "
#define NAMED " FROM NAMED WINDOW :w ON :s [RANGE 2ms STEP 1ms] "

typedef struct {
    const char *query;
    const char *first;
    const char *second;
    const char *reports;
} Case;

static const Case CASES[] = {
    {"SELECT ?a ?x ?y" FROM "{ ?a :p ?x; :q ?y }", "a p 1. a p 2. a q 5", "a q 6. a p 2",
     "1: a 1 5, a 2 5; 2!: a 1 5, a 1 6, a 2 5, a 2 6; 3!: a 2 6; "},
    {"SELECT ?a ?c" FROM "{ ?a :p ?b. ?b :p ?c }", "a p b. b p c", "c p d",
     "1: a c; 2!: a c, b d; 3!:; "},
    {"SELECT ?a ?y" FROM "{ ?a :p ?x OPTIONAL { ?a :q ?y FILTER(?y > ?x) } }", "a q 2. a q 0",
     "a p 1", "2!: a 2; 3!: a -; "},
    {"SELECT ?a ?y" FROM "{ ?a :p ?x OPTIONAL { ?a :q ?y FILTER NOT EXISTS { ?x :r ?y } } }",
     "x r y", "a p x. a q y", "2!: a -; 3!: a y; "},
    {"SELECT ?a" FROM "{ ?a :p ?x MINUS { ?a :q ?y } }", "a q 1", "a p 1. b p 1",
     "2!: b; 3!: a, b; "},
    {"SELECT ?a" FROM "{ ?a :p ?x FILTER NOT EXISTS { ?b :p ?y FILTER(?y > ?x) } }", "a p 9",
     "b p 3. c p 2", "1: a; 2!: a; 3!: b; "},
    {"SELECT ?a" FROM "{ ?a :p ?x FILTER EXISTS { BIND(2 AS ?x) } }", "a p 1", "b p 2",
     "2!: b; 3!: b; "},
    {"SELECT DISTINCT ?a" FROM "{ { ?a :p ?x } UNION { ?a :q ?x } }", "a p 1", "a q 1",
     "1: a; 2!: a; 3!: a; "},
    {"SELECT (SUM(?x) AS ?s) (AVG(?x) AS ?m) (MAX(?x) AS ?h)" FROM "{ ?a :p ?x }", "a p 1e30",
     "b p 0.5. c p 1",
     "1: 1.0E30 1.0E30 1e30; 2!: 1.0E30 3.333333333333333E29 1e30; 3!: 1.5 0.75 1; "},
    {"SELECT (SUM(?x) AS ?s) (COUNT(DISTINCT ?x) AS ?n) (GROUP_CONCAT(?x) AS ?g)" FROM
     "{ ?a :p ?x }",
     "a p 'x'", "b p 2. c p 2", "1: - 1 x; 2!: - 2 2 2 x; 3!: 4 1 2 2; "},
    {"SELECT ?a" FROM "{ ?a :p ?x } ORDER BY DESC(?x) LIMIT 1 OFFSET 1", "a p 9. b p 8",
     "c p 7. d p 10", "1: b; 2!: a; 3!: c; "},
    {"SELECT ?b" FROM "{ :a :p* ?b }", "a p b", "b p c. c p a", "1: a, b; 2!: a, b, c; 3!: a; "},
    {"SELECT ?a" FROM "{ ?a (:p|^:q)+ ?a }", "a p b", "a q b", "2!: a, b; 3!:; "},
    {"SELECT ?a ?n" NAMED "{ WINDOW :w { GRAPH ?g { SELECT (COUNT(*) AS ?n) { ?x :p ?y } } "
     "?g prov:generatedAtTime ?a } }",
     "a p b", "a q b",
     "1: 1970-01-01T00:00:00Z 1; 2!: 1970-01-01T00:00:00.001Z 0, 1970-01-01T00:00:00Z 1; "
     "3!: 1970-01-01T00:00:00.001Z 0; "},
    {"SELECT ?a (<http://larkc.eu/csparql/sparql/jena/ext#timestamp>(?a, :p, ?x) AS ?t)" FROM
     "{ ?a :p ?x }",
     "a p 1. b p 1", "a p 1", "1: a 0, b 0; 2!: a 1, b 0; 3!: a 1; "},
    {"REGISTER ISTREAM :o AS SELECT ?a" FROM
     "{ ?a :p ?x FILTER(NOW() > '1970-01-01T00:00:00.001Z'^^xsd:dateTime) }",
     "a p 1", "b p 1", "2!: a, b; "},
    {"REGISTER DSTREAM :o AS SELECT ?a" FROM "{ ?a :p ?x } ORDER BY ?x", "a p 1. b p 1", "a p 2",
     "3!: a, b; "},
    {"REGISTER ISTREAM :o AS CONSTRUCT { ?a :is :alert; :of [] }" FROM "{ ?a :p ?x }", "a p 1",
     "b p 1", "1: a is alert, a of _; 2!: b is alert, b of _; "},
    {"DESCRIBE ?a" NAMED "{ WINDOW :w { ?a :p ?x } }", "a p _:b. z q 1", "_:b q 1",
     "1: a p _; 2!: _ q 1, a p _; 3!:; "},
    {"REGISTER DSTREAM :o AS ASK" FROM "{ ?a :p ?x }", "a p 1", "a q 1", "3!: false; "},
};

static void test_operators_under_expiry(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Rig *rig = rig_new(CASES[i].query);
        rig_put(rig, 0, CASES[i].first);
        rig_put(rig, 1, CASES[i].second);
        rig_finish(rig, CASES[i].reports);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_operators_under_expiry)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
