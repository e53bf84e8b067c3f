/* The external sort: order, stability, bounded memory, and what it says of a bad disk. */
#include "test/support/rig.h"

#include "base/hash.h"
#include "flow/sorter.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    uint32_t rank;
    uint32_t number;
    char filling[40];
} Item;

static int by_rank(void *data, Text a, Text b)
{
    (void)data;
    return COMPARE(((const Item *)a.bytes)->rank, ((const Item *)b.bytes)->rank);
}

static int64_t key_of(uint32_t number)
{
    return (int64_t)(hash_draw(1, number) % 7) - 3;
}

static size_t length_of(uint32_t number)
{
    return offsetof(Item, filling) + number % 40;
}

static WeirStatus add_items(Sorter *sorter, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        Item item = {(uint32_t)(hash_draw(2, i) % 50), i, ""};
        TRY(sorter_add(sorter, key_of(i), (Text){(const char *)&item, length_of(i)}));
    }
    return WEIR_OK;
}

static void check_sorts(uint32_t count, size_t budget_bytes)
{
    Memory memory;
    memory_init_root(&memory, NULL);
    memory.cap_bytes = 2 * budget_bytes + 32768;
    Error error = {0};
    Sorter *sorter = sorter_new(&memory, budget_bytes, by_rank, NULL, &error);
    assert_int_equal(add_items(sorter, count), WEIR_OK);

    int64_t previous = INT64_MIN;
    int64_t key = 0;
    Text record;
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(sorter_next(sorter, &key, &record), WEIR_OK);
        const Item *item = (const Item *)record.bytes;
        assert_int_equal(key, key_of(item->number));
        assert_int_equal(record.length, length_of(item->number));
        int64_t place = (key * 50 + item->rank) * count + item->number;
        assert_true(place > previous);
        previous = place;
    }
    for (int i = 0; i < 2; i++) {
        assert_int_equal(sorter_next(sorter, NULL, &record), WEIR_OK);
        assert_null(record.bytes);
    }
    sorter_free(sorter);
    assert_int_equal(memory.total_bytes, 0);
}

static void sorts_stably_within_its_budget(void **state)
{
    (void)state;
    char folder[] = "weir-sorter-XXXXXX";
    setenv("TMPDIR", mkdtemp(folder), 1);
    check_sorts(0, 1000);
    check_sorts(1, 0);
    check_sorts(1000, 1 << 20);
    check_sorts(32, 0);
    check_sorts(1100, 0); /* merges of merges */
    check_sorts(50000, 16384);
    assert_int_equal(rmdir(folder), 0);
    unsetenv("TMPDIR");
}

static void keeps_empty_records(void **state)
{
    (void)state;
    Error error = {0};
    Sorter *sorter = sorter_new(NULL, 0, NULL, NULL, &error);
    assert_int_equal(sorter_add(sorter, 2, TEXT("x")), WEIR_OK);
    assert_int_equal(sorter_add(sorter, 1, (Text){NULL, 0}), WEIR_OK);
    Text record;
    assert_int_equal(sorter_next(sorter, NULL, &record), WEIR_OK);
    assert_true(record.bytes && record.length == 0);
    sorter_free(sorter);
}

static WeirStatus try_to_spill(Error *error)
{
    Sorter *sorter = sorter_new(NULL, 4096, NULL, NULL, error);
    WeirStatus status = add_items(sorter, 1000);
    sorter_free(sorter);
    return status;
}

static void names_a_missing_folder(void **state)
{
    (void)state;
    Error error = {0};
    setenv("TMPDIR", "no-such-folder", 1);
    assert_int_equal(try_to_spill(&error), WEIR_IO_ERROR);
    unsetenv("TMPDIR");
    assert_contains(error.message, "cannot make a temporary file in no-such-folder");
}

static void names_a_full_disk(void **state)
{
    (void)state;
    Error error = {0};
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max});
    WeirStatus status = try_to_spill(&error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(status, WEIR_IO_ERROR);
    assert_contains(error.message, "cannot write a temporary file in /tmp to sort with: File too");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_stably_within_its_budget),
        cmocka_unit_test(keeps_empty_records),
        cmocka_unit_test(names_a_missing_folder),
        cmocka_unit_test(names_a_full_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
