/* The worked timeline of docs/language.md. */
#include "test/support/rig.h"

static void test_the_timeline(void **state)
{
    (void)state;
    static const char *const reports[][2] = {
        {"RSTREAM", "2000: red; 4000: blue, red; 6000: blue, red; 8000: red; 10000:; "},
        {"ISTREAM", "2000: red; 4000: blue; "},
        {"DSTREAM", "8000: blue; 10000: red; "},
    };
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        Buffer query = {0};
        buffer_printf(&query,
                      "REGISTER %s :out AS SELECT ?color FROM WINDOW ON :s [RANGE 4s STEP 2s] "
                      "{ ?dot :color ?color }",
                      reports[i][0]);
        Rig *rig = rig_new(buffer_text(&query).bytes);
        rig_put(rig, 1000, "d1 color red");
        rig_put(rig, 2000, "d2 color blue");
        rig_put(rig, 4000, "d3 color red");
        rig_put(rig, 12000, "d4 color green");
        rig_expect(rig, reports[i][1]);
        rig_free(rig);
        buffer_free(&query);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_timeline)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
