/* GROUP BY. A row updates its group's accumulators. Afterwards each group that was touched retracts
 * its last row and gives a new one, unless they are the same. */
#include "eval/operators/accumulator.h"
#include "eval/operators/operator.h"

/* How many rows ahead a group is fetched into the cache. */
enum {
    LOOKAHEAD = 4
};

/* A group's entry: this, the results of its last row, which it retains, and its accumulators. */
typedef struct {
    int64_t rows; /* one more for a group that exists with none */
    bool touched;
    bool shown;
    Term results[];
} Group;

typedef struct {
    const Aggregate *aggregate;
    size_t offset;
    Columns arguments;
    Table seen; /* for DISTINCT: (group, arguments) with counts */
    Term *key;
} Aggregator;

typedef struct {
    Operator base;
    Dictionary *dictionary;
    const Batch *input;
    const Batch *always; /* or NULL */
    Columns key;
    Columns always_key;
    LIST(Aggregator) aggregators;
    Table groups;
    ARRAY(EntryId) touched;
    Term *row; /* the key, then the results */
    Columns output;
} Grouping;

static inline Accumulator *accumulator_of(Group *group, const Aggregator *aggregator)
{
    return (void *)((char *)group + aggregator->offset);
}

static inline WeirStatus touch(Grouping *op, const Term *row, Columns key, int64_t weight,
                               EntryId *id)
{
    row_pick(op->row, row, key);
    *id = table_add(&op->groups, op->row);
    if (!*id)
        return WEIR_NO_MEMORY;
    Group *group = table_value(&op->groups, *id);
    if (!group->touched)
        TRY(ARRAY_PUSH(op->groups.memory, &op->touched, *id));
    group->touched = true;
    return count_add(&group->rows, weight);
}

static inline WeirStatus aggregate_row(Grouping *op, Aggregator *aggregator, EntryId id,
                                       const Term *row, int64_t weight)
{
    const Aggregate *aggregate = aggregator->aggregate;
    if (aggregate->distinct) {
        int change = 0;
        aggregator->key[0] = id;
        row_pick(aggregator->key + 1, row, aggregator->arguments);
        TRY(counts_update(&aggregator->seen, aggregator->key, weight, &change));
        if (!change)
            return WEIR_OK;
        weight = change;
    }
    Term value = aggregate->whole_row ? TERM_TRUE : row_cell(row, aggregator->arguments.items[0]);
    return accumulator_add(aggregate, accumulator_of(table_value(&op->groups, id), aggregator),
                           value, weight, op->groups.memory);
}

static void free_group(Grouping *op, Group *group)
{
    terms_release(op->dictionary, group->results, op->aggregators.count);
    for (size_t i = 0; i < op->aggregators.count; i++)
        accumulator_free(op->aggregators.items[i].aggregate,
                         accumulator_of(group, &op->aggregators.items[i]));
}

static WeirStatus emit(Grouping *op, const Group *group, int sign)
{
    memcpy(op->row + op->key.count, group->results, op->aggregators.count * sizeof(Term));
    return batch_add_picked(&op->base.changes, op->row, op->output, sign);
}

static WeirStatus refresh(Grouping *op, EntryId id, Runtime *runtime)
{
    Group *group = table_value(&op->groups, id);
    size_t mark = op->base.changes.count;
    group->touched = false;
    memcpy(op->row, table_key(&op->groups, id), op->key.count * sizeof(Term));
    if (group->shown)
        TRY(emit(op, group, -1));
    if (!group->rows) {
        free_group(op, group);
        table_remove(&op->groups, id);
        return WEIR_OK;
    }

    bool same = group->shown;
    for (size_t i = 0; i < op->aggregators.count; i++) {
        const Aggregator *aggregator = &op->aggregators.items[i];
        Term result =
            accumulator_result(aggregator->aggregate, accumulator_of(group, aggregator), runtime);
        same = same && result == group->results[i];
        term_release(op->dictionary, group->results[i]);
        group->results[i] = term_retain(result);
    }
    group->shown = true;
    if (same)
        op->base.changes.count = mark;
    return same ? WEIR_OK : emit(op, group, 1);
}

static WeirStatus group_run(Operator *self, Runtime *runtime)
{
    Grouping *op = (Grouping *)self;
    EntryId id = 0;
    for (size_t i = 0; op->always && i < op->always->count; i++)
        TRY(touch(op, batch_row(op->always, i), op->always_key, batch_weight(op->always, i), &id));
    for (size_t i = 0; i < op->input->count; i++) {
        const Term *row = batch_row(op->input, i);
        int64_t weight = batch_weight(op->input, i);
        if (i + LOOKAHEAD < op->input->count) {
            row_pick(op->row, batch_row(op->input, i + LOOKAHEAD), op->key);
            table_prefetch_entry(&op->groups, op->row);
        }
        TRY(touch(op, row, op->key, weight, &id));
        for (size_t a = 0; a < op->aggregators.count; a++)
            TRY(aggregate_row(op, &op->aggregators.items[a], id, row, weight));
    }
    for (size_t i = 0; i < op->touched.count; i++)
        TRY(refresh(op, op->touched.items[i], runtime));
    op->touched.count = 0;
    return runtime->status;
}

static void group_free(Operator *self)
{
    Grouping *op = (Grouping *)self;
    FOR_EACH_ENTRY (id, &op->groups)
        free_group(op, table_value(&op->groups, id));
    for (size_t i = 0; i < op->aggregators.count; i++)
        table_free(&op->aggregators.items[i].seen);
    table_free(&op->groups);
    memory_free(op->touched.items);
}

Operator *group_operator(const Builder *builder, const Step *step)
{
    Grouping *op = operator_new(builder, step, sizeof *op, group_run, group_free);
    Memory *memory = builder->workspace->memory;
    Vars layout = columns_of_input(step, 0);
    VarSet keys = step->keys;
    Vars made = layout_with(builder, (Vars){0}, keys.items, keys.count);
    size_t bytes = sizeof(Group) + step->aggregates.count * sizeof(Term);
    for (size_t i = 0; i < step->aggregates.count; i++) {
        const Aggregate *aggregate = &step->aggregates.items[i];
        VarSet arguments = aggregate->arguments;
        LIST_PUSH(builder->workspace, &op->aggregators,
                  (Aggregator){aggregate, bytes,
                               find_columns(builder, layout, arguments.items, arguments.count),
                               table_make(memory, 1 + arguments.count, sizeof(int64_t)),
                               new_row(builder, 1 + arguments.count)});
        LIST_PUSH(builder->workspace, &made, aggregate->result);
        bytes += accumulator_bytes(aggregate);
    }
    if (step->inputs.count > 1) {
        op->always = input_of(builder, step, 1);
        op->always_key = find_columns(builder, columns_of_input(step, 1), keys.items, keys.count);
    }
    op->dictionary = builder->runtime->dictionary;
    op->input = input_of(builder, step, 0);
    op->key = find_columns(builder, layout, keys.items, keys.count);
    op->groups = table_make(memory, keys.count, bytes);
    op->row = new_row(builder, made.count);
    op->output = output_columns(builder, step, made);
    return &op->base;
}
