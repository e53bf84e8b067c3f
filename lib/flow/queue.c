#include "flow/queue.h"

#include <string.h>

void queue_free(Queue *queue)
{
    for (size_t i = 0; i < queue_size(queue); i++)
        element_release(queue_at(queue, i)->element);
    memory_free(queue->ring);
    memory_free(queue->stragglers.items);
    *queue = (Queue){.memory = queue->memory};
}

static WeirStatus grow_ring(Queue *queue)
{
    size_t before = queue->ring_capacity;
    TRY(memory_grow(queue->memory, &queue->ring, &queue->ring_capacity, before + 1,
                    sizeof *queue->ring));
    /* The items that had wrapped around now follow the others. */
    memcpy(queue->ring + before, queue->ring, queue->ring_start * sizeof *queue->ring);
    return WEIR_OK;
}

static WeirStatus push_straggler(Queue *queue, QueueItem item)
{
    TRY(ARRAY_RESERVE(queue->memory, &queue->stragglers, 1));
    QueueItem *heap = queue->stragglers.items;
    size_t at = queue->stragglers.count++;
    for (; at && queue_item_before(&item, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = item;
    return WEIR_OK;
}

static void pop_straggler(Queue *queue)
{
    QueueItem *heap = queue->stragglers.items;
    size_t count = --queue->stragglers.count;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && queue_item_before(&heap[child + 1], &heap[child]);
        if (!queue_item_before(&heap[child], &heap[count]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
}

WeirStatus queue_push(Queue *queue, QueueItem item)
{
    if (queue->ring_count && queue_item_before(&item, queue_at(queue, queue->ring_count - 1))) {
        TRY(push_straggler(queue, item));
    } else {
        if (queue->ring_count == queue->ring_capacity)
            TRY(grow_ring(queue));
        queue->ring[(queue->ring_start + queue->ring_count++) & (queue->ring_capacity - 1)] = item;
    }
    item.element->references++;
    return WEIR_OK;
}

QueueItem queue_pop(Queue *queue)
{
    const QueueItem *first = queue_first(queue);
    QueueItem item = *first;
    if (first == queue->stragglers.items) {
        pop_straggler(queue);
    } else {
        queue->ring_start = (queue->ring_start + 1) & (queue->ring_capacity - 1);
        queue->ring_count--;
    }
    return item;
}
