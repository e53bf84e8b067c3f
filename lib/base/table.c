#include "base/table.h"

/* An entry's header holds LIVE and its hash, or else the id of the next free entry. */
#define LIVE ((uint64_t)1 << 32)

Table table_make(Memory *memory, size_t key_words, size_t value_bytes)
{
    size_t value_words = (value_bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    return (Table){
        .memory = memory, .key_words = key_words, .entry_words = 1 + key_words + value_words};
}

void table_free(Table *table)
{
    memory_free(table->entries);
    memory_free(table->slots);
    *table = (Table){
        .memory = table->memory, .key_words = table->key_words, .entry_words = table->entry_words};
}

void table_clear(Table *table)
{
    /* Wiping a large table for a few entries, again and again, would cost more than the work. */
    if (table->slot_count > 64 + 16 * (size_t)table->last_used)
        table_free(table);
    else if (table->count)
        memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    table->count = 0;
    table->last_used = table->first_free = 0;
}

static inline uint64_t *header_of(const Table *table, EntryId id)
{
    return table->entries + (size_t)(id - 1) * table->entry_words;
}

/* These take the key's width, so that the compiler can specialise them for the usual one word. */
static inline uint32_t hash_key(const uint64_t *key, size_t words)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < words; i++)
        hash = hash_word(hash, key[i]);
    return (uint32_t)(hash * 0x9E3779B97F4A7C15U >> 32);
}

static inline bool same_key(const uint64_t *a, const uint64_t *b, size_t words)
{
    for (size_t i = 0; i < words; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* The key's slot, or the empty one where it would go. */
static inline TableSlot *probe_width(const Table *table, const uint64_t *key, size_t words,
                                     uint32_t *hash)
{
    size_t mask = table->slot_count - 1;
    *hash = hash_key(key, words);
    for (size_t at = *hash & mask;; at = (at + 1) & mask) {
        TableSlot *slot = &table->slots[at];
        if (!slot->id || (slot->hash == *hash && same_key(table_key(table, slot->id), key, words)))
            return slot;
    }
}

static inline TableSlot *probe(const Table *table, const uint64_t *key, uint32_t *hash)
{
    return table->key_words == 1 ? probe_width(table, key, 1, hash)
                                 : probe_width(table, key, table->key_words, hash);
}

EntryId table_find(const Table *table, const uint64_t *key)
{
    uint32_t hash = 0;
    return table->count ? probe(table, key, &hash)->id : 0;
}

void table_prefetch(const Table *table, const uint64_t *key)
{
    if (table->count)
        __builtin_prefetch(
            &table->slots[hash_key(key, table->key_words) & (table->slot_count - 1)]);
}

void table_prefetch_entry(const Table *table, const uint64_t *key)
{
    if (!table->count)
        return;
    EntryId id = table->slots[hash_key(key, table->key_words) & (table->slot_count - 1)].id;
    const uint64_t *entry = header_of(table, MAX(id, 1));
    for (size_t word = 0; word < table->entry_words; word += 8)
        __builtin_prefetch(entry + word);
}

static WeirStatus grow_slots(Table *table)
{
    size_t count = table->slot_count ? table->slot_count * 2 : 8;
    TableSlot *slots =
        count <= UINT32_MAX ? memory_zeroed(table->memory, count, sizeof *slots) : NULL;
    if (!slots)
        return WEIR_NO_MEMORY;
    for (size_t i = 0; i < table->slot_count; i++) {
        if (!table->slots[i].id)
            continue;
        size_t at = table->slots[i].hash & (count - 1);
        while (slots[at].id)
            at = (at + 1) & (count - 1);
        slots[at] = table->slots[i];
    }
    memory_free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    return WEIR_OK;
}

static inline EntryId take_id(Table *table)
{
    EntryId id = table->first_free;
    if (id) {
        table->first_free = (EntryId)*header_of(table, id);
        return id;
    }
    if (table->last_used == table->capacity &&
        memory_grow(table->memory, &table->entries, &table->capacity, table->capacity + 1,
                    table->entry_words * sizeof(uint64_t)) != WEIR_OK)
        return 0;
    return ++table->last_used;
}

static __attribute__((noinline)) EntryId add_at(Table *table, TableSlot *slot, const uint64_t *key,
                                                uint32_t hash)
{
    if (table->count * 2 >= table->slot_count)
        return grow_slots(table) == WEIR_OK ? table_add(table, key) : 0;
    EntryId id = take_id(table);
    if (!id)
        return 0;
    uint64_t *entry = header_of(table, id);
    size_t key_words = table->key_words;
    entry[0] = LIVE | hash;
    for (size_t i = 0; i < key_words; i++)
        entry[1 + i] = key[i];
    memset(entry + 1 + key_words, 0, (table->entry_words - 1 - key_words) * sizeof *entry);
    *slot = (TableSlot){hash, id};
    table->count++;
    return id;
}

EntryId table_add(Table *table, const uint64_t *key)
{
    if (!table->slot_count && grow_slots(table) != WEIR_OK)
        return 0;
    uint32_t hash = 0;
    TableSlot *slot = probe(table, key, &hash);
    return slot->id ? slot->id : add_at(table, slot, key, hash);
}

void table_remove(Table *table, EntryId id)
{
    uint64_t *header = header_of(table, id);
    size_t mask = table->slot_count - 1;
    size_t hole = (uint32_t)*header & mask;
    while (table->slots[hole].id != id)
        hole = (hole + 1) & mask;

    /* Later slots move back into the hole, so there are no tombstones to slow a stream down. */
    for (size_t at = (hole + 1) & mask; table->slots[at].id; at = (at + 1) & mask) {
        if (((at - table->slots[at].hash) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole].id = 0;

    *header = table->first_free;
    table->first_free = id;
    if (--table->count == 0)
        table->last_used = table->first_free = 0;
}

EntryId table_next(const Table *table, EntryId id)
{
    while (++id <= table->last_used)
        if (*header_of(table, id) & LIVE)
            return id;
    return 0;
}
