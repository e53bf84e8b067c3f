/* A stable external sort of byte records: by a key, then by the caller's order, then as added.
 *
 * Records gather in memory up to a budget, and then go to disk as a sorted run. Runs are merged 32
 * at a time, so n records cost O(n log n), and memory is the budget and a record for each open run.
 * The files lie under $TMPDIR, or /tmp, and have no names: not even a crash leaves one behind. */
#ifndef FLOW_SORTER_H
#define FLOW_SORTER_H

#include "base/text.h"

typedef struct Sorter Sorter;

/* Negative if `a` goes first, positive if `b` does, else 0. */
typedef int (*RecordOrder)(void *data, Text a, Text b);

/* NULL if there is no memory. `order` may be NULL. Failures are put in words in `error`, which must
 * outlive the sorter; after one, only free it. */
Sorter *sorter_new(Memory *memory, size_t budget_bytes, RecordOrder order, void *data,
                   Error *error);
void sorter_free(Sorter *sorter);

/* Copies the record, which may be empty, or larger than the budget. */
WeirStatus sorter_add(Sorter *sorter, int64_t key, Text record);

/* The first call ends the input. Gives the next record, aligned for any type, which lives until the
 * next call; past the last one, `record->bytes` is NULL. `key` may be NULL. */
WeirStatus sorter_next(Sorter *sorter, int64_t *key, Text *record);

#endif
