/* The hash table, the calendar and durations. */
#include "test/support/rig.h"

#include "base/calendar.h"
#include "base/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

static void test_table_agrees_with_an_array(void **state)
{
    (void)state;
    enum {
        KEYS = 300
    };
    EntryId ids[KEYS] = {0};
    Table table = table_make(NULL, 2, sizeof(uint64_t));
    for (uint64_t i = 0; i < 20000; i++) {
        uint64_t k = hash_draw(1, i) % KEYS;
        uint64_t key[] = {k % 7, k / 7};
        assert_int_equal(table_find(&table, key), ids[k]);
        if (ids[k]) {
            assert_int_equal(*(uint64_t *)table_value(&table, ids[k]), k);
            table_remove(&table, ids[k]);
            ids[k] = 0;
        } else {
            ids[k] = table_add(&table, key);
            *(uint64_t *)table_value(&table, ids[k]) += k; /* a new value is zero */
        }
    }
    size_t seen = 0;
    FOR_EACH_ENTRY (id, &table)
        seen += ids[*(uint64_t *)table_value(&table, id)] == id;
    assert_int_equal(seen, table.count);
    assert_true(table.last_used <= KEYS);
    table_free(&table);
}

static void test_calendar_agrees_with_libc(void **state)
{
    (void)state;
    for (int64_t days = -800000; days < 800000; days += 13) {
        struct tm expected;
        assert_non_null(gmtime_r(&(time_t){days * 86400}, &expected));
        Date date = date_from_days(days);
        assert_int_equal(date.year, expected.tm_year + 1900);
        assert_int_equal(date.month * 100 + date.day,
                         (expected.tm_mon + 1) * 100 + expected.tm_mday);
        assert_int_equal(date_to_days(date), days);
    }
    char text[WEIR_TIME_TEXT_SIZE];
    weir_time_format(-1, text);
    assert_string_equal(text, "1969-12-31T23:59:59.999Z");
    weir_time_format(INT64_MIN, text);
    assert_string_equal(text, "-292275055-05-16T16:47:04.192Z");
}

static void test_durations(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t ms;
        const char *canonical;
    } good[] = {{"PT0.5S", 500, "PT0.500S"},
                {"p1dt1m", 86460000, "P1DT1M"},
                {"1h 30m", 5400000, "PT1H30M"},
                {"10 sec", 10000, "PT10S"},
                {"0", 0, "PT0S"},
                {"1.5d", 129600000, "P1DT12H"}};
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        int64_t ms = -1;
        Buffer text = {0};
        assert_null(weir_duration_parse(good[i].text, &ms));
        assert_int_equal(ms, good[i].ms);
        duration_write(&text, ms);
        assert_string_equal(buffer_text(&text).bytes, good[i].canonical);
        buffer_free(&text);
    }
    static const char *const bad[][2] = {
        {"P1M", "months"}, {"P1Y", "months"}, {"0.5ms", "whole"}, {"", "written"},
        {"10", "written"}, {"PT", "written"}, {"-1s", "written"}, {"99999999999999d", "too long"}};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_contains(weir_duration_parse(bad[i][0], &(int64_t){0}), bad[i][1]);
}

static void test_a_long_message_ends_at_a_whole_character(void **state)
{
    (void)state;
    Buffer text = {0};
    Error error;
    for (size_t i = 0; i < sizeof error.message; i++)
        buffer_puts(&text, "ü");
    error_set(&error, WEIR_BAD_DATA, "%s", buffer_text(&text).bytes);
    assert_int_equal(strlen(error.message), sizeof error.message - 2);
    buffer_free(&text);
}

static void texts_of_each_length_are_copied_and_compared_whole(void **state)
{
    (void)state;
    char source[81];
    for (size_t i = 0; i < sizeof source; i++)
        source[i] = (char)('!' + i);
    for (size_t length = 0; length < sizeof source; length++) {
        char bytes[sizeof source] = {0};
        Text copy = {bytes, length};
        assert_ptr_equal(text_copy_to(bytes, (Text){source, length}), bytes + length);
        assert_string_equal(bytes + length, "");
        assert_int_equal(memcmp(bytes, source, length), 0);
        assert_true(text_equal(copy, (Text){source, length}) && text_is_ascii(copy));
        for (size_t at = 0; at < length; at++) {
            bytes[at] = '\x80';
            assert_false(text_equal(copy, (Text){source, length}) || text_is_ascii(copy));
            bytes[at] = source[at];
        }
    }
}

static void integers_of_each_length_are_written_as_printf_does(void **state)
{
    (void)state;
    for (uint64_t power = 1, count = 0; count < 20; power *= 10, count++) {
        const uint64_t values[] = {power - 1, power, power + 1, UINT64_MAX / power};
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            char expected[24];
            char written[24] = "";
            int length = snprintf(expected, sizeof expected, "%" PRIu64, values[i]);
            assert_int_equal(text_write_unsigned(written, values[i]), length);
            assert_string_equal(written, expected);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texts_of_each_length_are_copied_and_compared_whole),
        cmocka_unit_test(integers_of_each_length_are_written_as_printf_does),
        cmocka_unit_test(test_table_agrees_with_an_array),
        cmocka_unit_test(test_calendar_agrees_with_libc),
        cmocka_unit_test(test_durations),
        cmocka_unit_test(test_a_long_message_ends_at_a_whole_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
