#include "eval/rows/batch.h"

#include "rdf/order.h"

void batch_free(Batch *batch)
{
    memory_free(batch->cells);
    *batch = batch_make(batch->memory, batch->width);
}

void batch_clear(Batch *batch)
{
    if (batch->capacity > 16384 + 8 * batch->count)
        batch_free(batch);
    batch->count = 0;
}

int row_compare(const RowOrder *order, const Term *a, const Term *b)
{
    for (size_t i = 0; i < order->key_count; i++) {
        SortKey key = order->keys[i];
        int result = term_order_by_value(row_cell(a, key.column), row_cell(b, key.column));
        if (result)
            return key.descending ? -result : result;
    }
    for (size_t i = 0; i < order->width; i++)
        if (a[i] != b[i])
            return term_order(a[i], b[i]);
    return 0;
}

uint64_t row_rank(const RowOrder *order, const Term *row)
{
    if (!order->key_count)
        return order->width ? term_rank(row[0]) : 0;
    uint64_t rank = term_rank(row_cell(row, order->keys[0].column));
    return order->keys[0].descending ? ~rank : rank;
}
