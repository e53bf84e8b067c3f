/* The runs form a stack, oldest at the bottom, and only neighbours are merged. A tie goes to the
 * older run, which keeps the sort stable. */
#include "flow/sorter.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FAN_IN 32

/* What goes before a record's bytes, in memory and on disk. */
typedef struct {
    _Alignas(max_align_t) int64_t key;
    size_t length;
} Record;

typedef struct {
    FILE *file;
    unsigned merges; /* that its records have been through */
    uint64_t unread;
    Record *head;
    size_t head_capacity;
} Run;

struct Sorter {
    Memory *memory;
    Error *error;
    size_t budget_bytes;
    RecordOrder order;
    void *data;

    char *batch; /* the records in no run yet, end to end */
    size_t batch_bytes;
    size_t batch_capacity;
    size_t batch_count;
    const Record **sorted;
    size_t given; /* of `sorted`, when there is no run */

    ARRAY(Run) runs;
    ARRAY(Run *) heap; /* the runs being merged, by their heads */
    bool head_given;   /* the first of them must move on */
    bool reading;
};

Sorter *sorter_new(Memory *memory, size_t budget_bytes, RecordOrder order, void *data, Error *error)
{
    Sorter *sorter = memory_alloc(memory, sizeof *sorter);
    if (sorter)
        *sorter = (Sorter){.memory = memory,
                           .error = error,
                           .budget_bytes = budget_bytes,
                           .order = order,
                           .data = data};
    return sorter;
}

static void close_runs(Sorter *sorter, size_t first)
{
    while (sorter->runs.count > first) {
        Run *run = &sorter->runs.items[--sorter->runs.count];
        (void)fclose(run->file);
        memory_free(run->head);
    }
}

void sorter_free(Sorter *sorter)
{
    if (!sorter)
        return;
    close_runs(sorter, 0);
    memory_free(sorter->runs.items);
    memory_free(sorter->heap.items);
    memory_free(sorter->batch);
    memory_free((void *)sorter->sorted);
    memory_free(sorter);
}

static Text record_text(const Record *record)
{
    return (Text){(const char *)(record + 1), record->length};
}

static size_t padded_bytes(size_t length)
{
    return ((length + sizeof(Record) - 1) / sizeof(Record) + 1) * sizeof(Record);
}

static int compare_records(const Sorter *sorter, const Record *a, const Record *b)
{
    if (a->key != b->key || !sorter->order)
        return COMPARE(a->key, b->key);
    return sorter->order(sorter->data, record_text(a), record_text(b));
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static WeirStatus fail_on_disk(const Sorter *sorter, const char *verb)
{
    char cause[128];
    return error_set(sorter->error, WEIR_IO_ERROR,
                     "cannot %s a temporary file in %s to sort with: %s; set TMPDIR to a folder "
                     "with room for twice the input",
                     verb, temporary_folder(), strerror_r(errno, cause, sizeof cause));
}

static WeirStatus push_run(Sorter *sorter, unsigned merges)
{
    TRY(ARRAY_RESERVE(sorter->memory, &sorter->runs, 1));
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/weir-sort-XXXXXX", temporary_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return fail_on_disk(sorter, "make");
    FILE *file = unlink(path) == 0 ? fdopen(descriptor, "w+") : NULL;
    if (!file) {
        WeirStatus status = fail_on_disk(sorter, "make");
        close(descriptor);
        return status;
    }
    sorter->runs.items[sorter->runs.count++] = (Run){.file = file, .merges = merges};
    return WEIR_OK;
}

static Run *top_run(const Sorter *sorter)
{
    return &sorter->runs.items[sorter->runs.count - 1];
}

static WeirStatus write_record(const Sorter *sorter, const Record *record)
{
    Run *run = top_run(sorter);
    run->unread++;
    if (fwrite_unlocked(record, sizeof *record + record->length, 1, run->file) != 1)
        return fail_on_disk(sorter, "write");
    return WEIR_OK;
}

static WeirStatus rewind_top_run(const Sorter *sorter)
{
    FILE *file = top_run(sorter)->file;
    return fflush(file) || fseek(file, 0, SEEK_SET) ? fail_on_disk(sorter, "write") : WEIR_OK;
}

static WeirStatus read_head(const Sorter *sorter, Run *run)
{
    Record record;
    errno = EIO; /* a file cut short sets none */
    if (fread_unlocked(&record, sizeof record, 1, run->file) != 1)
        return fail_on_disk(sorter, "read");
    size_t bytes = sizeof record + record.length;
    if (bytes > run->head_capacity)
        TRY(memory_grow(sorter->memory, &run->head, &run->head_capacity, bytes, 1));
    *run->head = record;
    run->unread--;
    if (fread_unlocked(run->head + 1, 1, record.length, run->file) != record.length)
        return fail_on_disk(sorter, "read");
    return WEIR_OK;
}

static bool run_before(const Sorter *sorter, const Run *a, const Run *b)
{
    int order = compare_records(sorter, a->head, b->head);
    return order ? order < 0 : a < b;
}

static void sift_down(const Sorter *sorter, size_t at)
{
    Run **heap = sorter->heap.items;
    size_t count = sorter->heap.count;
    Run *run = heap[at];
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && run_before(sorter, heap[child + 1], heap[child]);
        if (!run_before(sorter, heap[child], run))
            break;
        heap[at] = heap[child];
    }
    heap[at] = run;
}

static WeirStatus begin_merge(Sorter *sorter, size_t first, size_t count)
{
    sorter->head_given = false;
    for (Run *run = &sorter->runs.items[first]; sorter->heap.count < count; run++) {
        TRY(read_head(sorter, run));
        TRY(ARRAY_PUSH(sorter->memory, &sorter->heap, run));
    }
    for (size_t at = count / 2; at-- > 0;)
        sift_down(sorter, at);
    return WEIR_OK;
}

static WeirStatus next_merged(Sorter *sorter, const Record **record)
{
    Run **heap = sorter->heap.items;
    if (sorter->head_given) {
        if (heap[0]->unread)
            TRY(read_head(sorter, heap[0]));
        else
            heap[0] = heap[--sorter->heap.count];
        sift_down(sorter, 0);
    }
    sorter->head_given = sorter->heap.count > 0;
    *record = sorter->head_given ? heap[0]->head : NULL;
    return WEIR_OK;
}

static WeirStatus merge_top_runs(Sorter *sorter)
{
    size_t first = sorter->runs.count - FAN_IN;
    TRY(push_run(sorter, top_run(sorter)->merges + 1));
    TRY(begin_merge(sorter, first, FAN_IN));
    for (;;) {
        const Record *record = NULL;
        TRY(next_merged(sorter, &record));
        if (!record)
            break;
        TRY(write_record(sorter, record));
    }
    TRY(rewind_top_run(sorter));
    Run merged = sorter->runs.items[--sorter->runs.count];
    close_runs(sorter, first);
    sorter->runs.items[sorter->runs.count++] = merged;
    return WEIR_OK;
}

static int compare_in_batch(const void *left, const void *right, void *sorter)
{
    const Record *a = *(const Record *const *)left;
    const Record *b = *(const Record *const *)right;
    int order = compare_records(sorter, a, b);
    return order ? order : COMPARE(a, b);
}

static WeirStatus sort_batch(Sorter *sorter)
{
    size_t count = sorter->batch_count;
    const Record **sorted =
        memory_resize(sorter->memory, (void *)sorter->sorted, count, sizeof *sorted);
    if (!sorted)
        return WEIR_NO_MEMORY;
    sorter->sorted = sorted;
    for (size_t i = 0, at = 0; i < count; at += padded_bytes(sorted[i++]->length))
        sorted[i] = (const Record *)(sorter->batch + at);
    qsort_r((void *)sorted, count, sizeof *sorted, compare_in_batch, sorter);
    return WEIR_OK;
}

static WeirStatus spill_batch(Sorter *sorter)
{
    TRY(sort_batch(sorter));
    TRY(push_run(sorter, 0));
    for (size_t i = 0; i < sorter->batch_count; i++)
        TRY(write_record(sorter, sorter->sorted[i]));
    TRY(rewind_top_run(sorter));
    sorter->batch_bytes = sorter->batch_count = 0;
    while (sorter->runs.count >= FAN_IN &&
           sorter->runs.items[sorter->runs.count - FAN_IN].merges == top_run(sorter)->merges)
        TRY(merge_top_runs(sorter));
    return WEIR_OK;
}

static WeirStatus make_room(Sorter *sorter, size_t more)
{
    size_t index_bytes = (sorter->batch_count + 1) * sizeof *sorter->sorted;
    if (sorter->batch_count && sorter->batch_bytes + more + index_bytes > sorter->budget_bytes)
        TRY(spill_batch(sorter));
    size_t needed = sorter->batch_bytes + more;
    if (needed <= sorter->batch_capacity)
        return WEIR_OK;
    size_t doubled = MIN(2 * needed, sorter->budget_bytes);
    size_t capacity = MAX(needed, doubled);
    char *batch = memory_resize(sorter->memory, sorter->batch, capacity, 1);
    if (!batch)
        return WEIR_NO_MEMORY;
    sorter->batch = batch;
    sorter->batch_capacity = capacity;
    return WEIR_OK;
}

WeirStatus sorter_add(Sorter *sorter, int64_t key, Text record)
{
    assert(!sorter->reading);
    size_t bytes = padded_bytes(record.length);
    TRY(error_default(sorter->error, make_room(sorter, bytes)));
    Record *added = (Record *)(sorter->batch + sorter->batch_bytes);
    *added = (Record){key, record.length};
    if (record.length)
        memcpy(added + 1, record.bytes, record.length);
    sorter->batch_bytes += bytes;
    sorter->batch_count++;
    return WEIR_OK;
}

static WeirStatus end_input(Sorter *sorter)
{
    sorter->reading = true;
    if (!sorter->runs.count)
        return sort_batch(sorter);
    TRY(spill_batch(sorter));
    memory_free(sorter->batch);
    sorter->batch = NULL;
    return begin_merge(sorter, 0, sorter->runs.count);
}

WeirStatus sorter_next(Sorter *sorter, int64_t *key, Text *record)
{
    *record = (Text){NULL, 0};
    if (!sorter->reading)
        TRY(error_default(sorter->error, end_input(sorter)));
    const Record *next = NULL;
    if (sorter->runs.count)
        TRY(error_default(sorter->error, next_merged(sorter, &next)));
    else if (sorter->given < sorter->batch_count)
        next = sorter->sorted[sorter->given++];
    if (next)
        *record = record_text(next);
    if (next && key)
        *key = next->key;
    return WEIR_OK;
}
