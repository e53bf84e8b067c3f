#include "eval/rows/index.h"

typedef struct {
    EntryId first;
    EntryId last;
} Bucket;

Index index_make(Memory *memory, size_t width, Columns key, Term *scratch)
{
    Index index = {table_make(memory, width, sizeof(IndexEntry)),
                   table_make(memory, key.count, sizeof(Bucket)), key, NULL};
    index.scratch = scratch;
    return index;
}

void index_free(Index *index)
{
    table_free(&index->rows);
    table_free(&index->buckets);
}

EntryId index_insert(Index *index, const Term *row)
{
    EntryId id = table_add(&index->rows, row);
    if (!id || index_entry(index, id)->bucket)
        return id;

    IndexEntry *entry = index_entry(index, id);
    row_pick(index->scratch, row, index->key);
    entry->bucket = table_add(&index->buckets, index->scratch);
    if (!entry->bucket) {
        table_remove(&index->rows, id);
        return 0;
    }
    Bucket *bucket = table_value(&index->buckets, entry->bucket);
    entry->previous = bucket->last;
    *(bucket->last ? &index_entry(index, bucket->last)->next : &bucket->first) = id;
    bucket->last = id;
    return id;
}

void index_remove(Index *index, EntryId id)
{
    const IndexEntry *entry = index_entry(index, id);
    Bucket *bucket = table_value(&index->buckets, entry->bucket);
    *(entry->previous ? &index_entry(index, entry->previous)->next : &bucket->first) = entry->next;
    *(entry->next ? &index_entry(index, entry->next)->previous : &bucket->last) = entry->previous;
    if (!bucket->first)
        table_remove(&index->buckets, entry->bucket);
    table_remove(&index->rows, id);
}

WeirStatus index_update(Index *index, const Term *row, int64_t weight)
{
    EntryId id = index_insert(index, row);
    if (!id)
        return WEIR_NO_MEMORY;
    TRY(count_add(&index_entry(index, id)->count, weight));
    if (index_entry(index, id)->count == 0)
        index_remove(index, id);
    return WEIR_OK;
}

EntryId index_first(const Index *index, const Term *key)
{
    EntryId id = table_find(&index->buckets, key);
    return id ? ((const Bucket *)table_value(&index->buckets, id))->first : 0;
}

WeirStatus counts_update(Table *counts, const Term *key, int64_t weight, int *change)
{
    EntryId id = table_add(counts, key);
    if (!id)
        return WEIR_NO_MEMORY;
    int64_t *count = table_value(counts, id);
    *change = *count == 0;
    TRY(count_add(count, weight));
    if (*count == 0) {
        table_remove(counts, id);
        --*change;
    }
    return WEIR_OK;
}
