/* SPARQL 1.1, 18.5.1. Where the standard leaves a choice, as for SAMPLE and the order of
 * GROUP_CONCAT, the order of terms decides, so that the answer depends on the content alone. */
#include "eval/operators/accumulator.h"

#include "eval/rows/exact_sum.h"
#include "eval/rows/extreme.h"

/* Only as much of it exists as the aggregate uses. */
struct Accumulator {
    int64_t count;  /* of the values that it could use */
    int64_t errors; /* of the rest */
    uint64_t state[];
};

static bool is_sum(const Aggregate *aggregate)
{
    return aggregate->builtin == FN_SUM || aggregate->builtin == FN_AVG;
}

/* SAMPLE takes the least. */
static ExtremeSide side_of(const Aggregate *aggregate)
{
    return aggregate->builtin == FN_MAX ? EXTREME_GREATEST : EXTREME_LEAST;
}

size_t accumulator_bytes(const Aggregate *aggregate)
{
    if (aggregate->builtin == FN_COUNT)
        return sizeof(Accumulator);
    if (aggregate->builtin == FN_GROUP_CONCAT)
        return sizeof(Accumulator) + sizeof(SortedBag);
    return sizeof(Accumulator) + (is_sum(aggregate) ? sizeof(ExactSum) : sizeof(Extreme));
}

static void *state_of(const Accumulator *accumulator)
{
    return (void *)accumulator->state;
}

void accumulator_free(const Aggregate *aggregate, Accumulator *accumulator)
{
    if (is_sum(aggregate))
        exact_sum_free(state_of(accumulator));
    else if (aggregate->builtin == FN_GROUP_CONCAT)
        sorted_bag_free(state_of(accumulator));
    else if (aggregate->builtin != FN_COUNT)
        extreme_free(state_of(accumulator));
}

WeirStatus accumulator_add(const Aggregate *aggregate, Accumulator *accumulator, Term value,
                           int64_t weight, Memory *memory)
{
    Number number = integer_number(0);
    bool usable = is_sum(aggregate) ? term_number(value, &number) : value != UNBOUND;
    if (aggregate->builtin == FN_GROUP_CONCAT && term_kind(value) == WEIR_BLANK)
        usable = false;
    *(usable ? &accumulator->count : &accumulator->errors) += weight;
    if (!usable || aggregate->builtin == FN_COUNT)
        return WEIR_OK;
    if (is_sum(aggregate))
        return exact_sum_add(state_of(accumulator), memory, number, weight);
    if (aggregate->builtin == FN_GROUP_CONCAT)
        return sorted_terms_update(state_of(accumulator), memory, value, weight);
    return extreme_update(state_of(accumulator), memory, side_of(aggregate), value, weight);
}

static Term sum_result(const Aggregate *aggregate, const Accumulator *accumulator, Runtime *runtime)
{
    Number total;
    if (!exact_sum_read(state_of(accumulator), &total))
        return UNBOUND;
    if (aggregate->builtin == FN_AVG && accumulator->count &&
        !number_calculate('/', total, integer_number(accumulator->count), &total))
        return UNBOUND;
    return runtime_made(runtime, intern_number(runtime->dictionary, total));
}

static Term concatenation(const Aggregate *aggregate, const SortedBag *values, Runtime *runtime)
{
    Buffer *text = &runtime->scratch;
    Text separator = TEXT("");
    SortedCursor cursor = {0, 0};
    buffer_clear(text);
    for (const SortedItem *item = NULL; (item = sorted_bag_next(values, &cursor));) {
        TermScratch scratch;
        Text value = term_text(item->value, &scratch);
        for (int64_t i = 0; i < item->count && !text->failed; i++) {
            buffer_append(text, separator);
            buffer_append(text, value);
            separator = aggregate->separator ? term_string(aggregate->separator) : TEXT(" ");
            if (!value.length && !separator.length)
                break;
        }
    }
    return runtime_made(
        runtime,
        text->failed ? UNBOUND : intern_typed(runtime->dictionary, buffer_text(text), TYPE_STRING));
}

Term accumulator_result(const Aggregate *aggregate, const Accumulator *accumulator,
                        Runtime *runtime)
{
    Builtin builtin = aggregate->builtin;
    if (builtin == FN_COUNT)
        return runtime_made(runtime,
                            intern_number(runtime->dictionary, integer_number(accumulator->count)));
    /* An error sorts lowest, so MAX passes over it, and SAMPLE may. */
    if (accumulator->errors && builtin != FN_MAX && builtin != FN_SAMPLE)
        return UNBOUND;
    if (is_sum(aggregate))
        return sum_result(aggregate, accumulator, runtime);
    if (builtin == FN_GROUP_CONCAT)
        return concatenation(aggregate, state_of(accumulator), runtime);
    return extreme_value(state_of(accumulator), side_of(aggregate));
}
