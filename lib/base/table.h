/* A hash table from keys of a few words to values of one size. Operations are O(1) expected.
 *
 * An entry keeps its id while it lives, but not its address: adding may move every entry. Ids, and
 * so the order of iteration, follow from the sequence of additions and removals alone, never from a
 * hash. That is what keeps output independent of addresses. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/hash.h"

/* No entry has the id 0, so a zeroed link leads nowhere. */
typedef uint32_t EntryId;

typedef struct {
    uint32_t hash;
    EntryId id;
} TableSlot;

typedef struct {
    Memory *memory;
    size_t key_words;
    size_t entry_words; /* a header, the key, the value */
    uint64_t *entries;
    size_t capacity;
    TableSlot *slots; /* linear probing, at most half full */
    size_t slot_count;
    size_t count;
    EntryId last_used;
    EntryId first_free;
} Table;

/* Allocates nothing. A zeroed table can be searched and freed too. */
Table table_make(Memory *memory, size_t key_words, size_t value_bytes);
void table_free(Table *table);
void table_clear(Table *table);

EntryId table_find(const Table *table, const uint64_t *key);

/* Hints that the key will soon be looked up. The first fetches its slot into the cache. The second
 * reads that slot, and fetches the entry. */
void table_prefetch(const Table *table, const uint64_t *key);
void table_prefetch_entry(const Table *table, const uint64_t *key);

/* Finds the entry, or adds it with a zeroed value. 0 if there is no memory.
 * `key` must not point into the table. */
EntryId table_add(Table *table, const uint64_t *key);

void table_remove(Table *table, EntryId id);

/* The entry after `id`, or 0; start from 0. The current entry may be removed on the way. */
EntryId table_next(const Table *table, EntryId id);

#define FOR_EACH_ENTRY(id, table)                                                                  \
    for (EntryId id = table_next(table, 0); (id) != 0; (id) = table_next(table, id))

static inline const uint64_t *table_key(const Table *table, EntryId id)
{
    return table->entries + (size_t)(id - 1) * table->entry_words + 1;
}

static inline void *table_value(const Table *table, EntryId id)
{
    return table->entries + (size_t)(id - 1) * table->entry_words + 1 + table->key_words;
}

#endif
