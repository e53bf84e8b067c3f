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

static inline uint32_t hash_key(const Table *table, const uint64_t *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < table->key_words; i++)
        hash = hash_word(hash, key[i]);
    return (uint32_t)(hash_word(hash, 0) >> 32);
}

static inline bool has_key(const Table *table, EntryId id, const uint64_t *key)
{
    const uint64_t *stored = table_key(table, id);
    for (size_t i = 0; i < table->key_words; i++)
        if (stored[i] != key[i])
            return false;
    return true;
}

/* The key's slot, or the empty one where it would go. */
static inline TableSlot *probe(const Table *table, const uint64_t *key, uint32_t hash)
{
    size_t mask = table->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        TableSlot *slot = &table->slots[at];
        if (!slot->id || (slot->hash == hash && has_key(table, slot->id, key)))
            return slot;
    }
}

EntryId table_find(const Table *table, const uint64_t *key)
{
    return table->count ? probe(table, key, hash_key(table, key))->id : 0;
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

EntryId table_add(Table *table, const uint64_t *key)
{
    if (table->count * 2 >= table->slot_count && grow_slots(table) != WEIR_OK)
        return 0;
    uint32_t hash = hash_key(table, key);
    TableSlot *slot = probe(table, key, hash);
    if (slot->id)
        return slot->id;

    EntryId id = take_id(table);
    if (!id)
        return 0;
    uint64_t *entry = header_of(table, id);
    entry[0] = LIVE | hash;
    for (size_t i = 1; i < table->entry_words; i++)
        entry[i] = i <= table->key_words ? key[i - 1] : 0;
    *slot = (TableSlot){hash, id};
    table->count++;
    return id;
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
