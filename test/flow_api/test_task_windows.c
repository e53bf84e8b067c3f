/* Windows through the operator API: each shape and policy, and users' own. */
#include "test/flow_api/numbers.h"

#include "base/calendar.h"
#include "base/hash.h"

static bool is_even(void *data, const void *element)
{
    (void)data;
    return *(const int *)element % 2 == 0;
}

static bool at_even(void *data, const void *element, WeirTime time)
{
    (void)time;
    return is_even(data, element);
}

static bool has_two(void *data, const void *content, WeirTime time)
{
    (void)data, (void)time;
    return ((const Numbers *)content)->count >= 2;
}

/* [1, 2), [2, 4), [4, 8) and so on. */
static WeirInterval doubling(void *data, WeirTime time)
{
    (void)data;
    WeirTime close = 2;
    while (close <= time)
        close *= 2;
    return (WeirInterval){close / 2, close};
}

static WeirInterval landmark(void *data, WeirTime time)
{
    (void)data;
    return (WeirInterval){WEIR_TIME_START, (floor_div(time, 5) + 1) * 5};
}

static void expect_reports(const WeirWindow *window, const char *reports)
{
    static const int numbers[] = {1, 2, 3, 9};
    Bench bench;
    bench_start(&bench, window);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_number(bench.in, numbers[i]);
    bench_finish(&bench, reports);
}

static void every_shape(void **state)
{
    (void)state;
    expect_reports(WINDOW(.range = 3), "3: 1 2; 6: 3; 9:; 12: 9; ");
    expect_reports(WINDOW(.range = 6, .step = 4, .origin = 2), "2: 1; 6: 1 2 3; 10: 9; 14: 9; ");
    expect_reports(WINDOW(.shape = WEIR_WINDOW_ELEMENTS, .range = 3, .step = 2),
                   "2: 1 2; 9: 2 3 9; ");
    expect_reports(WINDOW(.shape = WEIR_WINDOW_SESSION, .range = 2), "5: 1 2 3; 11: 9; ");
    expect_reports(WINDOW(.shape = WEIR_WINDOW_ALL), "10: 1 2 3 9; ");
    expect_reports(WINDOW(.shape = WEIR_WINDOW_ALL, .step = 6), "6: 1 2 3; 12: 1 2 3 9; ");
}

static void every_policy(void **state)
{
    (void)state;
    expect_reports(WINDOW(.range = 3, .report = WEIR_REPORT_NON_EMPTY_CONTENT),
                   "3: 1 2; 6: 3; 12: 9; ");
    expect_reports(WINDOW(.range = 8, .report = WEIR_REPORT_PERIODIC, .period_ms = 3),
                   "3: 1 2; 6: 1 2 3; 9:; 12: 9; ");
    expect_reports(WINDOW(.range = 5, .report = WEIR_REPORT_ON_CONTENT_CHANGE),
                   "1: 1; 2: 1 2; 3: 1 2 3; 5:; 9: 9; ");
    expect_reports(WINDOW(.range = 20, .report = WEIR_REPORT_ON_CONTENT_CHANGE, .batch = 2),
                   "2: 1 2; 9: 1 2 3 9; ");
}

static void users_own(void **state)
{
    (void)state;
    expect_reports(WINDOW(.range = 3, .keep = is_even, .report = WEIR_REPORT_NON_EMPTY_CONTENT),
                   "3: 2; ");
    expect_reports(WINDOW(.scope = doubling), "2: 1; 4: 2 3; 8:; 16: 9; ");
    expect_reports(WINDOW(.scope = landmark), "5: 1 2 3; 10: 1 2 3 9; ");
    expect_reports(WINDOW(.range = 20, .trigger = at_even), "2: 1 2; ");
    expect_reports(WINDOW(.range = 20, .trigger = at_even, .report = WEIR_REPORT_ON_WINDOW_CLOSE),
                   "2: 1 2; 20: 1 2 3 9; ");
    expect_reports(WINDOW(.range = 3, .approve = has_two), "3: 1 2; ");
}

static WeirInterval sliding(void *data, WeirTime time)
{
    const WeirWindow *like = data;
    WeirTime close = (floor_div(time, like->step) + 1) * like->step;
    return (WeirInterval){close - like->range, close};
}

static void remove_number(void *relation, const void *element, WeirTime time)
{
    (void)time;
    Numbers *numbers = relation;
    assert_int_equal(numbers->items[0], *(const int *)element);
    ARRAY_REMOVE(numbers, 0);
}

static WeirWindow random_window(uint64_t seed)
{
    WeirWindow window =
        *WINDOW(.range = 1 + hash_draw(seed, 0) % 9, .step = 1 + hash_draw(seed, 1) % 6,
                .report = hash_draw(seed, 2) % 16);
    window.period_ms = window.report & WEIR_REPORT_PERIODIC ? 4 : 0;
    window.batch = window.report & WEIR_REPORT_ON_CONTENT_CHANGE ? (int64_t)(seed % 3) : 0;
    return window;
}

static void a_scope_equals_the_built_in_window(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 400; seed++) {
        WeirWindow built_in = random_window(seed);
        WeirWindow own = built_in;
        own.range = own.step = 0;
        own.scope = sliding;
        own.data = &built_in;
        Bench benches[2];
        bench_start(&benches[0], &built_in);
        bench_start(&benches[1], &own);
        WeirTime clock = -30;
        for (int i = 0; i < 30; i++) {
            clock += (WeirTime)(hash_draw(seed, 10 + i) % (i % 10 == 9 ? 80 : 4));
            WeirTime time = clock - (WeirTime)(hash_draw(seed, 50 + i) % 4);
            assert_int_equal(weir_channel_put(benches[0].in, &i, time),
                             weir_channel_put(benches[1].in, &i, time));
        }
        weir_program_finish(benches[0].program);
        bench_finish(&benches[1], buffer_text(&benches[0].log).bytes);
        bench_free(&benches[0]);
    }
}

static void a_content_may_follow_the_changes(void **state)
{
    (void)state;
    WeirRelationType type = NUMBERS;
    type.remove = remove_number;
    WeirWindow window = {.size = sizeof window, .content = &type, .range = 4, .step = 2};
    expect_reports(&window, "2: 1; 4: 1 2 3; 6: 2 3; 8:; 10: 9; 12: 9; ");
}

static const void *until_zero(const void *element, size_t index)
{
    const int *number = (const int *)element + index;
    return *number ? number : NULL;
}

static void a_window_of_parts(void **state)
{
    (void)state;
    Bench bench;
    bench_init(&bench, NULL);
    WeirChannel *lists = weir_program_channel(bench.program, "lists", sizeof(int[4]));
    weir_channel_set_parts(lists, until_zero);
    weir_task_add_window(bench.task, "result", lists,
                         WINDOW(.shape = WEIR_WINDOW_PARTS, .range = 2));
    assert_int_equal(weir_task_start(bench.task), WEIR_OK);
    weir_channel_put(lists, (int[4]){1, 2, 3}, 10);
    weir_channel_put(lists, (int[4]){4, 5, 6}, 20);
    bench_finish(&bench, "10: 1 2; 20: 3 4; 20: 5 6; ");
}

static void expect_content(Bench *bench, const int *expected, size_t count)
{
    Numbers numbers = {0};
    assert_int_equal(weir_task_read_window(bench->task, "result", &numbers), WEIR_OK);
    assert_int_equal(numbers.count, count);
    assert_memory_equal(numbers.items, expected, count * sizeof(int));
    memory_free(numbers.items);
}

static void the_current_content_can_be_read(void **state)
{
    (void)state;
    Bench bench;
    bench_start(&bench, WINDOW(.range = 20, .step = 10));
    expect_content(&bench, NULL, 0);
    put_number(bench.in, 5);
    put_number(bench.in, 15);
    put_number(bench.in, 12);
    expect_content(&bench, (int[]){5, 12, 15}, 3);
    weir_channel_advance(bench.in, 20);
    expect_content(&bench, (int[]){12, 15}, 2);
    assert_int_equal(weir_task_time(bench.task), 20);
    assert_int_equal(weir_task_read_window(bench.task, "w", NULL), WEIR_NOT_FOUND);
    bench_finish(&bench, "10: 5; 20: 5 12 15; 30: 12 15; ");
}

static void a_gap_is_free_or_refused(void **state)
{
    (void)state;
    WeirWindow every_ms = {.range = 1, .step = 1};
    const WeirTime far = 315360000000;
    Bench bench;
    bench_start(&bench, WINDOW(.scope = sliding, .data = &every_ms,
                               .report = WEIR_REPORT_NON_EMPTY_CONTENT));
    put_number(bench.in, 1);
    assert_int_equal(weir_channel_put(bench.in, &(int){2}, far), WEIR_OK);
    bench_finish(&bench, "2: 1; 315360000001: 2; ");

    bench_start(&bench, WINDOW(.scope = sliding, .data = &every_ms));
    put_number(bench.in, 1);
    assert_int_equal(weir_channel_put(bench.in, &(int){2}, far), WEIR_QUERY_FAILED);
    assert_contains(weir_program_error(bench.program), "WEIR_REPORT_NON_EMPTY_CONTENT");
    bench_free(&bench);
}

static WeirInterval stuck(void *data, WeirTime time)
{
    (void)data, (void)time;
    return (WeirInterval){0, 5};
}

static WeirInterval drifting(void *data, WeirTime time)
{
    (void)data;
    return (WeirInterval){time, time + 10};
}

static void a_broken_scope_stops_its_task(void **state)
{
    (void)state;
    const WeirWindow *windows[] = {WINDOW(.scope = stuck), WINDOW(.scope = drifting)};
    const char *words[] = {
        "task 't': window 'result': its scope for the time 7, [0, 5), must close", "at odds"};
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        Bench bench;
        bench_start(&bench, windows[i]);
        WeirStatus status = WEIR_OK;
        for (int number = 7; number < 9 && status == WEIR_OK; number++)
            status = weir_channel_put(bench.in, &number, number);
        assert_int_equal(status, WEIR_QUERY_FAILED);
        assert_contains(weir_program_error(bench.program), words[i]);
        bench_finish(&bench, "");
    }
}

static void wrong_windows_are_refused(void **state)
{
    (void)state;
    const struct {
        const WeirWindow *window;
        const char *words;
    } cases[] = {
        {&(WeirWindow){.content = &NUMBERS, .range = 1}, "sizeof(WeirWindow)"},
        {&(WeirWindow){.size = sizeof(WeirWindow), .range = 1}, "needs a relation type"},
        {WINDOW(.step = 1), "needs a range"},
        {WINDOW(.range = -1), "negative"},
        {WINDOW(.range = 1, .scope = stuck), "takes the place of shape"},
        {WINDOW(.range = 1, .report = WEIR_REPORT_PERIODIC), "period_ms"},
        {WINDOW(.range = 1, .batch = 2), "a batch needs"},
        {WINDOW(.range = 1, .shape = WEIR_WINDOW_PARTS), "weir_channel_set_parts"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Bench bench;
        bench_init(&bench, NULL);
        weir_task_add_window(bench.task, "result", bench.in, cases[i].window);
        bench_expect_refusal(&bench, cases[i].words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape),
        cmocka_unit_test(every_policy),
        cmocka_unit_test(users_own),
        cmocka_unit_test(a_scope_equals_the_built_in_window),
        cmocka_unit_test(a_content_may_follow_the_changes),
        cmocka_unit_test(a_window_of_parts),
        cmocka_unit_test(the_current_content_can_be_read),
        cmocka_unit_test(a_gap_is_free_or_refused),
        cmocka_unit_test(a_broken_scope_stops_its_task),
        cmocka_unit_test(wrong_windows_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
