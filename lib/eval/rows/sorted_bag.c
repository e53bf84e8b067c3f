#include "eval/rows/sorted_bag.h"

#include <string.h>

enum {
    BLOCK_ITEMS = 32
};

void sorted_bag_free(SortedBag *bag)
{
    for (size_t i = 0; i < bag->count; i++)
        memory_free(bag->items[i].items);
    memory_free(bag->items);
    *bag = (SortedBag){0};
}

static inline bool is_before(const SortedOrder *order, const SortedItem *a, const SortedItem *b)
{
    if (a->rank != b->rank)
        return a->rank < b->rank;
    return a->value != b->value && order->compare(order->data, a->value, b->value) < 0;
}

/* The last block that does not start after `item`, or else the first. */
static size_t find_block(const SortedBag *bag, const SortedOrder *order, const SortedItem *item)
{
    size_t low = 0;
    for (size_t count = bag->count; count > 1; count -= count / 2)
        low += is_before(order, item, bag->items[low + count / 2].items) ? 0 : count / 2;
    return low;
}

/* The first place in the block that is not before `item`. */
static uint32_t find_place(const SortedBlock *block, const SortedOrder *order,
                           const SortedItem *item)
{
    uint32_t low = 0;
    for (uint32_t count = block->count + 1; count > 1; count -= count / 2)
        low += is_before(order, &block->items[low + count / 2 - 1], item) ? count / 2 : 0;
    return low;
}

static WeirStatus insert_block(SortedBag *bag, Memory *memory, size_t at, uint32_t capacity)
{
    TRY(ARRAY_RESERVE(memory, bag, 1));
    SortedItem *items = memory_resize(memory, NULL, capacity, sizeof *items);
    if (!items)
        return WEIR_NO_MEMORY;
    memmove(bag->items + at + 1, bag->items + at, (bag->count++ - at) * sizeof *bag->items);
    bag->items[at] = (SortedBlock){items, 0, capacity};
    return WEIR_OK;
}

/* Grows a full block, or moves its upper half into a new one. */
static WeirStatus make_room(SortedBag *bag, Memory *memory, size_t at)
{
    SortedBlock *block = &bag->items[at];
    if (block->capacity < BLOCK_ITEMS) {
        SortedItem *items =
            memory_resize(memory, block->items, (size_t)block->capacity * 2, sizeof *items);
        if (!items)
            return WEIR_NO_MEMORY;
        *block = (SortedBlock){items, block->count, block->capacity * 2};
        return WEIR_OK;
    }
    TRY(insert_block(bag, memory, at + 1, BLOCK_ITEMS));
    block = &bag->items[at];
    block[0].count = block[1].count = BLOCK_ITEMS / 2;
    memcpy(block[1].items, block[0].items + BLOCK_ITEMS / 2, BLOCK_ITEMS / 2 * sizeof(SortedItem));
    return WEIR_OK;
}

WeirStatus sorted_bag_update(SortedBag *bag, Memory *memory, const SortedOrder *order,
                             SortedItem change)
{
    if (!bag->count)
        TRY(insert_block(bag, memory, 0, 2));
    size_t at = find_block(bag, order, &change);
    SortedBlock *block = &bag->items[at];
    uint32_t place = find_place(block, order, &change);
    SortedItem *item = &block->items[place];

    if (place < block->count && item->value == change.value) {
        item->count += change.count;
        if (item->count == 0)
            memmove(item, item + 1, (--block->count - place) * sizeof *item);
        if (block->count == 0) {
            memory_free(block->items);
            ARRAY_REMOVE(bag, at);
        }
        return WEIR_OK;
    }
    if (block->count == block->capacity) {
        TRY(make_room(bag, memory, at));
        return sorted_bag_update(bag, memory, order, change);
    }
    memmove(item + 1, item, (block->count++ - place) * sizeof *item);
    *item = change;
    return WEIR_OK;
}

const SortedItem *sorted_bag_next(const SortedBag *bag, SortedCursor *cursor)
{
    if (cursor->block == bag->count)
        return NULL;
    const SortedBlock *block = &bag->items[cursor->block];
    const SortedItem *item = &block->items[cursor->item++];
    if (cursor->item == block->count)
        *cursor = (SortedCursor){cursor->block + 1, 0};
    return item;
}

const SortedItem *sorted_bag_last(const SortedBag *bag)
{
    const SortedBlock *block = bag->count ? &bag->items[bag->count - 1] : NULL;
    return block ? &block->items[block->count - 1] : NULL;
}
