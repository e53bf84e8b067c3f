/* Elements in the order of a key, ties in the order of a second one. The queue holds a reference to
 * each. Items that come in order, as most do, cost O(1); stragglers cost O(log n). */
#ifndef FLOW_QUEUE_H
#define FLOW_QUEUE_H

#include "base/memory.h"
#include "flow/element.h"

typedef struct {
    int64_t key;
    uint64_t order;
    Element *element;
} QueueItem;

/* Start one as `Queue queue = {.memory = memory}`. */
typedef struct {
    Memory *memory;
    QueueItem *ring; /* sorted; the capacity is a power of two */
    size_t ring_start;
    size_t ring_count;
    size_t ring_capacity;
    ARRAY(QueueItem) stragglers; /* a binary heap */
} Queue;

void queue_free(Queue *queue);
WeirStatus queue_push(Queue *queue, QueueItem item);

/* Removes the first item. Its reference goes to the caller. */
QueueItem queue_pop(Queue *queue);

static inline size_t queue_size(const Queue *queue)
{
    return queue->ring_count + queue->stragglers.count;
}

/* Every item has an index below the size, but stragglers come last and in no order. */
static inline const QueueItem *queue_at(const Queue *queue, size_t index)
{
    if (index >= queue->ring_count)
        return &queue->stragglers.items[index - queue->ring_count];
    return &queue->ring[(queue->ring_start + index) & (queue->ring_capacity - 1)];
}

/* A hint that items are being taken in turn: an element some way on is fetched into the cache. */
static inline void queue_prefetch(const Queue *queue)
{
    if (queue->ring_count > 8) {
        const char *element = (const char *)queue_at(queue, 8)->element;
        __builtin_prefetch(element);
        __builtin_prefetch(element + 64);
    }
}

static inline bool queue_item_before(const QueueItem *a, const QueueItem *b)
{
    return a->key != b->key ? a->key < b->key : a->order < b->order;
}

/* NULL if the queue is empty. */
static inline const QueueItem *queue_first(const Queue *queue)
{
    const QueueItem *first = queue->ring_count ? &queue->ring[queue->ring_start] : NULL;
    if (queue->stragglers.count && (!first || queue_item_before(queue->stragglers.items, first)))
        return queue->stragglers.items;
    return first;
}

#endif
