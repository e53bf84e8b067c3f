/* From a query to a flow task, and from the task's evaluations to reports. */
#include "engine/internal.h"

#include "rdf/vocabulary.h"

static bool is_active(const WeirQuery *query)
{
    return query->state == QUERY_RUNNING && !query->paused && !query->replaying;
}

static WeirStatus publish(WeirQuery *query, const WeirReport *report)
{
    query->report_count++;
    if (query->output && report->row_count)
        TRY(stream_put_report(query->output, report));
    for (size_t i = 0; i < query->subscribers.count && query->state == QUERY_RUNNING; i++) {
        Subscriber subscriber = query->subscribers.items[i];
        if (subscriber.report)
            subscriber.report(subscriber.data, report);
    }
    return WEIR_OK;
}

static WeirStatus evaluate_query(WeirQuery *query, const Evaluation *evaluation)
{
    TRY(query_evaluate(query, evaluation->time));
    if (query->paused) {
        results_skip(&query->results);
        return WEIR_OK;
    }
    WeirReport report;
    bool due = false;
    TRY(results_conclude(&query->results, evaluation->withheld, &report, &due));
    report.query_name = weir_query_name(query);
    report.flushed = evaluation->flushed;
    report.bounds = query->task->bounds;
    return due && !query->replaying ? publish(query, &report) : WEIR_OK;
}

/* With no query left, the task must not run on. */
static WeirStatus check_wanted(const QueryTask *task)
{
    for (size_t i = 0; i < task->queries.count; i++)
        if (task->queries.items[i]->state == QUERY_RUNNING)
            return WEIR_OK;
    return WEIR_CANCELLED;
}

static WeirStatus evaluate(void *data, const Evaluation *evaluation)
{
    QueryTask *task = data;
    WeirEngine *engine = task->engine;
    TRY(content_follow_static_data(task));
    for (size_t i = 0; i < task->flow.windows.count; i++) {
        const Window *window = task_window(&task->flow, i);
        task->bounds[i] = (Bounds){window->has_bounds, window->open, window->close};
    }
    shared_stars_expire(&task->stars);
    for (size_t i = 0; i < task->queries.count; i++) {
        WeirQuery *query = task->queries.items[i];
        if (query->state != QUERY_RUNNING)
            continue;
        engine->evaluated = query;
        WeirStatus status = evaluate_query(query, evaluation);
        engine->evaluated = NULL;
        if (status != WEIR_OK)
            query_fail(query, status);
    }
    feeds_clear(&task->feeds);
    dictionary_sweep(&engine->dictionary);
    cap_enforce(engine);
    return check_wanted(task);
}

static Repeats repeats(void *data)
{
    const QueryTask *task = data;
    /* A callback has changed the static data, which the next evaluation must show. */
    Repeats most =
        task->data_version == task->engine->data.version ? REPEATS_NEVER : REPEATS_ALWAYS;
    for (size_t i = 0; i < task->queries.count; i++) {
        const WeirQuery *query = task->queries.items[i];
        if (!is_active(query))
            continue;
        /* Even a withheld evaluation counts as the previous one. */
        if (query->r2r->follows_clock(query->r2r) && query->results.r2s == WEIR_DSTREAM)
            return REPEATS_ALWAYS;
        if (query->r2r->follows_clock(query->r2r) || results_report_again(&query->results))
            most = MAX(most, REPEATS_UNLESS_WITHHELD);
    }
    return most;
}

static WeirStatus flood(void *data, WeirTime from, WeirTime to)
{
    const QueryTask *task = data;
    char start[WEIR_TIME_TEXT_SIZE];
    char end[WEIR_TIME_TEXT_SIZE];
    weir_time_format(from, start);
    weir_time_format(to, end);
    for (size_t i = 0; i < task->queries.count; i++) {
        WeirQuery *query = task->queries.items[i];
        if (is_active(query) &&
            (results_report_always(&query->results) || query->r2r->follows_clock(query->r2r)))
            query_fail(query, error_set(&query->error, WEIR_LIMIT,
                                        "the gap from %s to %s would give over a million reports "
                                        "from empty windows: check those times, or add REPORT "
                                        "NON_EMPTY_CONTENT to the window",
                                        start, end));
    }
    return check_wanted(task);
}

void query_task_run(QueryTask *task)
{
    task->flow.at_end = task->engine->at_end;
    WeirStatus status = check_wanted(task);
    if (status == WEIR_OK)
        status = task_run(&task->flow);
    for (size_t i = 0; i < task->queries.count; i++) {
        WeirQuery *query = task->queries.items[i];
        if (query->state != QUERY_RUNNING)
            continue;
        if (status != WEIR_OK)
            query_fail(query, status);
        else if (query->output && task->flow.finished)
            stream_end(&query->output->flow);
        else if (query->output)
            stream_advance(&query->output->flow, task_progress(&task->flow));
    }
}

static void free_task(QueryTask *task)
{
    WeirEngine *engine = task->engine;
    for (size_t i = 0; i < engine->tasks.count; i++)
        if (engine->tasks.items[i] == task)
            ARRAY_REMOVE(&engine->tasks, i);
    task_free(&task->flow);
    feeds_free(&task->feeds);
    shared_stars_free(&task->stars);
    static_view_free(&task->view);
    schema_free(&task->schema);
    table_free(&task->closure);
    term_release(&engine->dictionary, task->generated_at);
    memory_free(task->feeders);
    memory_free(task->bounds);
    memory_free(task->queries.items);
    memory_free(task);
}

static WeirStatus set_up(QueryTask *task, const Query *algebra)
{
    WeirEngine *engine = task->engine;
    size_t count = algebra->windows.count;
    task->generated_at =
        term_retain(intern_iri(&engine->dictionary, TEXT(NS_PROV "generatedAtTime")));
    task->feeders = memory_zeroed(&task->memory, count, sizeof *task->feeders);
    task->bounds = memory_zeroed(&task->memory, count, sizeof *task->bounds);
    if (!task->generated_at || !task->feeders || !task->bounds)
        return WEIR_NO_MEMORY;
    TRY(feeds_init(&task->feeds, &task->memory, &engine->dictionary, count));
    TRY(static_view_init(&task->view, &task->memory, algebra));
    for (size_t i = 0; i < count; i++) {
        WindowFeeder *feeder = &task->feeders[i];
        *feeder =
            (WindowFeeder){task, i, engine_stream_of(engine, algebra->windows.items[i].stream)};
        if (!feeder->stream)
            return WEIR_NO_MEMORY;
        TRY(task_add_window(&task->flow, &feeder->stream->flow, &algebra->windows.items[i].spec,
                            (Content){content_change, feeder}));
    }
    TRY(ARRAY_RESERVE(&task->memory, &task->queries, 1));
    return ARRAY_PUSH(&engine->memory, &engine->tasks, task);
}

static QueryTask *new_task(const WeirQuery *query)
{
    WeirEngine *engine = query->engine;
    QueryTask *task = memory_alloc(&engine->memory, sizeof *task);
    if (!task)
        return NULL;
    *task =
        (QueryTask){.engine = engine,
                    .flow = task_make(&task->memory, (Evaluator){evaluate, repeats, flood, task}),
                    .stars = {.memory = &task->memory},
                    .entailment = query->entailment,
                    .schema = schema_make(&task->memory, &engine->dictionary),
                    .closure = table_make(&task->memory, 3, 0)};
    memory_init_account(&task->memory, &engine->memory);
    if (set_up(task, &query->algebra) == WEIR_OK)
        return task;
    free_task(task);
    return NULL;
}

static bool can_share(const QueryTask *task, const WeirQuery *query)
{
    const Query *algebra = &query->algebra;
    bool same = !task_has_received(&task->flow) && !task->flow.input_over &&
                task->entailment == query->entailment && static_view_serves(&task->view, algebra) &&
                task->flow.windows.count == algebra->windows.count;
    for (size_t i = 0; i < algebra->windows.count && same; i++)
        same = task->feeders[i].stream->iri == algebra->windows.items[i].stream &&
               spec_equal(&task_window(&task->flow, i)->spec, &algebra->windows.items[i].spec);
    return same;
}

static WeirStatus count_interest(const WeirQuery *query, int sign)
{
    QueryTask *task = query->task;
    for (FeedId feed = 0; feed < task->feeds.count; feed++)
        TRY(plan_add_interest(&query->plan, feed, &task->feeds.items[feed].interest, sign));
    for (size_t i = 0; i < task->flow.windows.count; i++) {
        Interest *interest = &task->feeders[i].stream->interest;
        TRY(plan_add_interest(&query->plan, feed_of_triples(i), interest, sign));
        interest->graphs += plan_reads_feed(&query->plan, feed_of_events(i)) ? sign : 0;
        /* Any triple may entail a wanted one, and every triple counts towards TRIPLES. */
        if (task->entailment || task_window(&task->flow, i)->spec.shape == SHAPE_PARTS)
            interest->any_predicate += sign;
    }
    return WEIR_OK;
}

WeirStatus query_task_join(WeirQuery *query)
{
    const WeirEngine *engine = query->engine;
    QueryTask *task = NULL;
    for (size_t i = 0; i < engine->tasks.count && !task; i++)
        if (can_share(engine->tasks.items[i], query))
            task = engine->tasks.items[i];
    task = task ? task : new_task(query);
    if (!task)
        return WEIR_NO_MEMORY;
    TRY(ARRAY_PUSH(&task->memory, &task->queries, query));
    query->task = task;
    TRY(query_start(query, &task->feeds, &task->stars, query->algebra.r2s));
    TRY(count_interest(query, 1));
    query->has_interest = true;
    return WEIR_OK;
}

void query_task_leave(WeirQuery *query)
{
    QueryTask *task = query->task;
    query_drop_state(query);
    if (!task)
        return;
    /* If memory fails here, or did on joining, some interest stays: that keeps triples, no more. */
    if (query->has_interest)
        (void)count_interest(query, -1);
    query->has_interest = false;
    query->task = NULL;
    for (size_t i = 0; i < task->queries.count; i++)
        if (task->queries.items[i] == query)
            ARRAY_REMOVE(&task->queries, i);
    if (!task->queries.count)
        free_task(task);
}
