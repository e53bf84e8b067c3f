/* A sorted bag of words, as a list of short sorted blocks. An update is a binary search and a move
 * within one block. A zeroed bag is empty. No stored count is zero. */
#ifndef EVAL_ROWS_SORTED_BAG_H
#define EVAL_ROWS_SORTED_BAG_H

#include "base/memory.h"

typedef struct {
    uint64_t rank; /* decides most comparisons without a call */
    uint64_t value;
    int64_t count;
} SortedItem;

typedef struct {
    SortedItem *items;
    uint32_t count;
    uint32_t capacity;
} SortedBlock;

typedef ARRAY(SortedBlock) SortedBag;

/* Orders two different values of equal rank. */
typedef struct {
    int (*compare)(const void *data, uint64_t a, uint64_t b);
    const void *data;
} SortedOrder;

void sorted_bag_free(SortedBag *bag);

/* `change.count` is added to the value's count. */
WeirStatus sorted_bag_update(SortedBag *bag, Memory *memory, const SortedOrder *order,
                             SortedItem change);

typedef struct {
    size_t block;
    uint32_t item;
} SortedCursor;

/* The items in order, from a zeroed cursor, and then NULL. */
const SortedItem *sorted_bag_next(const SortedBag *bag, SortedCursor *cursor);

/* NULL if the bag is empty. */
const SortedItem *sorted_bag_last(const SortedBag *bag);

#endif
