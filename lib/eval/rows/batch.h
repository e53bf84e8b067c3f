/* Rows with signed weights: an arrival is +1 and an expiry -1.
 *
 * Taken in order, a batch never brings a row's count below zero. A batch retains no term: whoever
 * made a term holds it for as long as a row with it is live. */
#ifndef EVAL_ROWS_BATCH_H
#define EVAL_ROWS_BATCH_H

#include "rdf/dictionary.h"

/* Counts stay below this, so that sums of them cannot overflow. */
#define MAX_WEIGHT ((int64_t)1 << 61)

typedef struct {
    Memory *memory;
    size_t width;
    Term *cells; /* for each row its weight, then its terms */
    size_t count;
    size_t capacity;
} Batch;

static inline Batch batch_make(Memory *memory, size_t width)
{
    return (Batch){.memory = memory, .width = width};
}

void batch_free(Batch *batch);

/* Gives memory back if the batch is far larger than its latest use. */
void batch_clear(Batch *batch);

/* Room for one more row, or NULL. */
static inline Term *batch_push(Batch *batch, int64_t weight)
{
    if (batch->count == batch->capacity &&
        memory_grow(batch->memory, &batch->cells, &batch->capacity, batch->count + 1,
                    (batch->width + 1) * sizeof(Term)) != WEIR_OK)
        return NULL;
    Term *cells = batch->cells + batch->count++ * (batch->width + 1);
    cells[0] = (Term)weight;
    return cells + 1;
}

static inline const Term *batch_row(const Batch *batch, size_t index)
{
    return batch->cells + index * (batch->width + 1) + 1;
}

static inline int64_t batch_weight(const Batch *batch, size_t index)
{
    return (int64_t)batch_row(batch, index)[-1];
}

static inline WeirStatus batch_add(Batch *batch, const Term *row, int64_t weight)
{
    Term *added = batch_push(batch, weight);
    if (!added)
        return WEIR_NO_MEMORY;
    for (size_t i = 0; i < batch->width; i++)
        added[i] = row[i];
    return WEIR_OK;
}

/* Where in one row each column of another is found. */
typedef struct {
    uint32_t *items;
    size_t count;
} Columns;

#define NO_COLUMN UINT32_MAX

static inline Term row_cell(const Term *row, uint32_t column)
{
    return column == NO_COLUMN ? UNBOUND : row[column];
}

static inline void row_pick(Term *picked, const Term *row, Columns columns)
{
    for (size_t i = 0; i < columns.count; i++)
        picked[i] = row_cell(row, columns.items[i]);
}

static inline WeirStatus batch_add_picked(Batch *batch, const Term *row, Columns columns,
                                          int64_t weight)
{
    Term *added = batch_push(batch, weight);
    if (!added)
        return WEIR_NO_MEMORY;
    row_pick(added, row, columns);
    return WEIR_OK;
}

typedef struct {
    uint32_t column;
    bool descending;
} SortKey;

typedef struct {
    SortKey *keys;
    size_t key_count;
    size_t width;
} RowOrder;

/* By the keys' values, and then by all content: 0 only for equal rows. */
int row_compare(const RowOrder *order, const Term *a, const Term *b);

/* As term_rank(), for row_compare(). */
uint64_t row_rank(const RowOrder *order, const Term *row);

#endif
