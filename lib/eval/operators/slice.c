/* ORDER BY with OFFSET and LIMIT. It keeps every row in order, since any may come to the front as
 * others expire. A change costs O(log n), and each part that changed then costs O(offset + limit).
 */
#include "eval/operators/operator.h"
#include "eval/rows/sorted_bag.h"

typedef struct {
    SortedBag rows; /* their ids */
    Batch shown;
    bool touched;
} Part;

typedef struct {
    Operator base;
    const Batch *input;
    RowOrder order;
    int64_t offset;
    int64_t limit;
    Table rows; /* with counts */
    Table parts;
    ARRAY(EntryId) touched;
    Columns key_columns;
    Term *key;
    Columns output;
} Slice;

static int compare_rows(const void *data, uint64_t a, uint64_t b)
{
    const Slice *op = data;
    return row_compare(&op->order, table_key(&op->rows, (EntryId)a),
                       table_key(&op->rows, (EntryId)b));
}

static WeirStatus change_row(Slice *op, const Term *row, int64_t weight)
{
    Memory *memory = op->rows.memory;
    row_pick(op->key, row, op->key_columns);
    EntryId part_id = table_add(&op->parts, op->key);
    EntryId id = part_id ? table_add(&op->rows, row) : 0;
    if (!id)
        return WEIR_NO_MEMORY;
    Part *part = table_value(&op->parts, part_id);
    if (!part->touched)
        TRY(ARRAY_PUSH(memory, &op->touched, part_id));
    part->touched = true;

    int64_t *count = table_value(&op->rows, id);
    TRY(count_add(count, weight));
    TRY(sorted_bag_update(&part->rows, memory, &(SortedOrder){compare_rows, op},
                          (SortedItem){row_rank(&op->order, row), id, weight}));
    if (!*count)
        table_remove(&op->rows, id);
    return WEIR_OK;
}

static WeirStatus emit_shown(Slice *op, const Batch *shown, int sign)
{
    for (size_t i = 0; i < shown->count; i++)
        TRY(batch_add(&op->base.changes, batch_row(shown, i), sign * batch_weight(shown, i)));
    return WEIR_OK;
}

static void free_part(Part *part)
{
    sorted_bag_free(&part->rows);
    batch_free(&part->shown);
}

static WeirStatus refresh(Slice *op, EntryId id)
{
    Part *part = table_value(&op->parts, id);
    TRY(emit_shown(op, &part->shown, -1));
    part->touched = false;
    part->shown.memory = op->rows.memory;
    part->shown.width = op->output.count;
    batch_clear(&part->shown);

    int64_t to_skip = op->offset;
    int64_t to_show = op->limit;
    SortedCursor cursor = {0, 0};
    for (const SortedItem *item = NULL;
         to_show && (item = sorted_bag_next(&part->rows, &cursor));) {
        int64_t skipped = MIN(to_skip, item->count);
        int64_t shown = MIN(to_show, item->count - skipped);
        to_skip -= skipped;
        to_show -= shown;
        if (shown)
            TRY(batch_add_picked(&part->shown, table_key(&op->rows, (EntryId)item->value),
                                 op->output, shown));
    }
    TRY(emit_shown(op, &part->shown, 1));
    if (!part->rows.count) {
        free_part(part);
        table_remove(&op->parts, id);
    }
    return WEIR_OK;
}

static WeirStatus slice_run(Operator *self, Runtime *runtime)
{
    Slice *op = (Slice *)self;
    for (size_t i = 0; i < op->input->count; i++) {
        TRY(change_row(op, batch_row(op->input, i), batch_weight(op->input, i)));
        TRY(runtime_step(runtime));
    }
    for (size_t i = 0; i < op->touched.count; i++)
        TRY(refresh(op, op->touched.items[i]));
    op->touched.count = 0;
    return WEIR_OK;
}

static void slice_free(Operator *self)
{
    Slice *op = (Slice *)self;
    FOR_EACH_ENTRY (id, &op->parts)
        free_part(table_value(&op->parts, id));
    table_free(&op->parts);
    table_free(&op->rows);
    memory_free(op->touched.items);
}

Operator *slice_operator(const Builder *builder, const Step *step)
{
    Slice *op = operator_new(builder, step, sizeof *op, slice_run, slice_free);
    Vars layout = columns_of_input(step, 0);
    op->input = input_of(builder, step, 0);
    op->order = new_row_order(builder, layout, step->order);
    op->offset = step->offset;
    op->limit = step->limit;
    op->rows = table_make(builder->workspace->memory, layout.count, sizeof(int64_t));
    op->parts = table_make(builder->workspace->memory, step->keys.count, sizeof(Part));
    op->key_columns = find_columns(builder, layout, step->keys.items, step->keys.count);
    op->key = new_row(builder, step->keys.count);
    op->output = output_columns(builder, step, layout);
    return &op->base;
}
