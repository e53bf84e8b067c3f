/* MIN and MAX, as values come and go, against a search of them all. */
#include "test/support/rig.h"

#include "base/hash.h"
#include "eval/rows/extreme.h"
#include "rdf/order.h"

enum {
    VALUES = 40
};

/* 1 and 1e0 have one rank, and so need the full comparison. */
static Term value_at(size_t index)
{
    int64_t number = (int64_t)index / 2 - 5;
    return index % 2 ? double_term((double)number) : small_integer_term(number);
}

static void follow_random_changes(ExtremeSide side, uint64_t seed)
{
    Extreme extreme = {0};
    int64_t counts[VALUES] = {0};
    for (uint64_t step = 0; step < 2000; step++) {
        uint64_t draw = hash_draw(seed, step);
        size_t index = draw % VALUES;
        int64_t size = draw >> 8 & 7 ? 1 : 3;
        bool is_filling = step / 200 % 2 == 0;
        int64_t weight =
            (draw >> 16) % 8 < (is_filling ? 5U : 1U) ? size : -MIN(size, counts[index]);
        if (!weight)
            continue;
        counts[index] += weight;
        assert_int_equal(extreme_update(&extreme, NULL, side, value_at(index), weight), WEIR_OK);
        Term best = UNBOUND;
        for (size_t i = 0; i < VALUES; i++)
            if (counts[i] && (!best || term_order(value_at(i), best) * side > 0))
                best = value_at(i);
        assert_int_equal(extreme_value(&extreme, side), best);
    }
    extreme_free(&extreme);
}

static void it_knows_its_best_with_few_values_and_with_many(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 4; seed++)
        follow_random_changes(seed % 2 ? EXTREME_GREATEST : EXTREME_LEAST, seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_knows_its_best_with_few_values_and_with_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
