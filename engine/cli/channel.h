/* A bounded queue from a source's thread to the engine's. All that a source finds goes through it,
 * messages too, so that nothing depends on which thread is faster.
 *
 * Items travel in batches, which go round a ring with their graphs' memory: an event costs one
 * copy, and no allocation, lock or wake-up of its own. */
#ifndef CLI_CHANNEL_H
#define CLI_CHANNEL_H

#include <weir/graph.h>
#include <weir/time.h>

#include <pthread.h>
#include <stdatomic.h>

#define RING_BATCHES 4

typedef enum {
    ITEM_EVENT,
    ITEM_TRIPLES, /* static data, for the graph's name */
    ITEM_REJECT,
    ITEM_NOTE,
    ITEM_FAILURE,
    ITEM_END
} ItemKind;

typedef struct {
    ItemKind kind;
    WeirGraph *graph;
    size_t graph_bytes;
    WeirTime time;
    WeirTime rank; /* where it is merged: its time, unless the next event shows that to be wild */
    const char *file;
    uint64_t line;
    char *message;
    char *text; /* the input, for --rejects */
    size_t text_length;
} Item;

typedef enum {
    BATCH_FULL,      /* more input is at hand */
    BATCH_CAUGHT_UP, /* nothing is, just now */
    BATCH_QUIET      /* nothing has been for a while, and the reader holds no whole event */
} BatchEnd;

typedef struct {
    Item *items;
    size_t count;
    size_t bytes;
    BatchEnd end;
} Batch;

/* A hint that the items before `end` are being used in turn. The other thread had them last, so
 * they are in another processor's cache. */
static inline void batch_prefetch(const Batch *batch, size_t next, size_t end)
{
    if (next + 8 >= end)
        return;
    __builtin_prefetch(&batch->items[next + 8]);
    __builtin_prefetch(batch->items[next + 4].graph);
}

/* What the engine's thread sleeps on. All channels share one, and its lock. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t rung;
    _Atomic uint64_t rings;
} Bell;

typedef struct {
    Bell *bell;
    pthread_cond_t has_room;
    Batch batches[RING_BATCHES];
    size_t capacity;       /* of a batch */
    _Atomic uint64_t sent; /* batches; the next one is being filled */
    uint64_t returned;     /* batches; the next one is being used, if it was sent */
    atomic_bool is_closed;
} Channel;

void bell_init(Bell *bell);
void bell_destroy(Bell *bell);

/* Sleeps unless the bell has rung more than `rings` times. */
void bell_wait(Bell *bell, uint64_t rings, int64_t timeout_ms);

void channel_init(Channel *channel, Bell *bell, size_t capacity);
void channel_destroy(Channel *channel);

/* For the source. Both wait for room, and fail once the channel is closed. `graph` may be NULL. */
Item *channel_add(Channel *channel, ItemKind kind, const WeirGraph *graph);
bool channel_send(Channel *channel, BatchEnd end);

static inline Batch *channel_filling(Channel *channel)
{
    return &channel->batches[channel->sent % RING_BATCHES];
}

/* For the engine's thread: the oldest batch, or NULL; giving it back; and wanting no more. */
Batch *channel_peek(Channel *channel);
void channel_return(Channel *channel);
void channel_close(Channel *channel);

#endif
