/* Counts "uid;token;elapsed" records by user, on four threads, into a store that other processes
 * may count into at the same time, and then reads some users' counts back:
 *
 *     keyed_count counts.db tokens.csv u1 u2
 *
 * keyed_count.rq does the same job with no C. */
#include <weir/aggregation.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WORKERS = 4
};

static const WeirField SCHEMA[] = {
    {"uid", WEIR_FIELD_TEXT}, {"token", WEIR_FIELD_TEXT}, {"elapsed", WEIR_FIELD_INTEGER}};

typedef struct {
    int64_t count;
    int64_t longest;
} Usage;

static const char *user_of(void *data, WeirRecord *record)
{
    (void)data;
    return weir_record_text(record, "uid");
}

static WeirStatus add_use(void *data, void *aggregate, WeirRecord *record)
{
    (void)data;
    Usage *usage = aggregate;
    int64_t elapsed = weir_record_integer(record, "elapsed");
    usage->count++;
    usage->longest = elapsed > usage->longest ? elapsed : usage->longest;
    return WEIR_OK;
}

static const WeirReducer USAGE_BY_USER = {.size = sizeof(WeirReducer),
                                          .fields = SCHEMA,
                                          .field_count = sizeof SCHEMA / sizeof *SCHEMA,
                                          .aggregate_bytes = sizeof(Usage),
                                          .identify = user_of,
                                          .reduce = add_use};

typedef struct {
    FILE *file;
    const char *path;
    uint64_t line;
    pthread_mutex_t lock;
} Input;

/* Each worker has its own handle on the store. */
typedef struct {
    pthread_t thread;
    Input *input;
    WeirStore *store;
    WeirAggregation *aggregation;
    bool failed;
} Worker;

/* Gives the line's number, or 0 at the end. */
static uint64_t take_line(Input *input, char **text, size_t *capacity)
{
    pthread_mutex_lock(&input->lock);
    uint64_t line = getline(text, capacity, input->file) < 0 ? 0 : ++input->line;
    pthread_mutex_unlock(&input->lock);
    return line;
}

static void *work(void *data)
{
    Worker *worker = data;
    char *text = NULL;
    size_t capacity = 0;
    for (uint64_t line = 0; (line = take_line(worker->input, &text, &capacity));) {
        WeirStatus status = weir_aggregation_put_line(worker->aggregation, text, ';', line);
        if (status == WEIR_OK)
            continue;
        fprintf(stderr, "%s: %s\n", worker->input->path,
                weir_aggregation_error(worker->aggregation));
        worker->failed = true;
        if (status != WEIR_BAD_DATA) /* a bad record loses only itself */
            break;
    }
    free(text);
    return NULL;
}

static bool start(Worker *worker, Input *input, const char *store_path)
{
    worker->input = input;
    worker->store = weir_store_new_sqlite(store_path);
    worker->aggregation = weir_aggregation_new(worker->store, "usage by user", &USAGE_BY_USER);
    return worker->aggregation && pthread_create(&worker->thread, NULL, work, worker) == 0;
}

static bool print_usage(WeirAggregation *aggregation, const char *user)
{
    Usage usage;
    WeirStatus status = weir_aggregation_get(aggregation, user, &usage);
    if (status != WEIR_OK && status != WEIR_NOT_FOUND) {
        fprintf(stderr, "%s\n", weir_aggregation_error(aggregation));
        return false;
    }
    printf("%s: %lld records, longest %lld\n", user, (long long)usage.count,
           (long long)usage.longest);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: keyed_count STORE RECORDS.csv [USER]...\n", stderr);
        return 2;
    }
    Input input = {.file = fopen(argv[2], "r"), .path = argv[2], .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!input.file) {
        perror(input.path);
        return 1;
    }
    Worker workers[WORKERS] = {0};
    int started = 0;
    while (started < WORKERS && start(&workers[started], &input, argv[1]))
        started++;
    for (int i = 0; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    bool failed = !started || ferror(input.file);
    if (failed)
        perror(input.path);

    for (int i = 3; i < argc && started; i++)
        failed |= !print_usage(workers[0].aggregation, argv[i]);
    for (int i = 0; i < WORKERS; i++) {
        failed |= workers[i].failed;
        weir_aggregation_free(workers[i].aggregation);
        weir_store_free(workers[i].store);
    }
    fclose(input.file);
    return failed;
}
