/* All queries share one thread, so each may take only so much of it, for each request.
 * The budget is for a request and not for an evaluation, since one request can set off millions. */
#include "state/state.h"

#include <inttypes.h>
#include <time.h>

#define MAX_REPORT_BYTES (256 * MIB)

static int64_t thread_cpu_ms(void)
{
    struct timespec used;
    (void)clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

void budget_start_request(State *state)
{
    state->budget.request++;
    state->budget.cpu_start_ms = thread_cpu_ms();
}

void budget_stop_clock(State *state)
{
    Budget *budget = &state->budget;
    if (budget->running)
        budget->running->time_ms += steady_clock_ms() - budget->since_ms;
    budget->running = NULL;
}

/* Queries mostly run in the order of the list, so the search goes on from the last one found. */
static Spending *spending_of(State *state, const WeirQuery *handle)
{
    for (size_t i = 0; i < state->queries.count; i++) {
        size_t index = (state->budget.last_found + i) % state->queries.count;
        if (state->queries.items[index]->handle == handle) {
            state->budget.last_found = index;
            return &state->queries.items[index]->spending;
        }
    }
    return &state->budget.one_shot;
}

bool budget_allows_output(const Spending *spending)
{
    return spending->report_bytes <= MAX_REPORT_BYTES;
}

bool budget_watch(void *data, const WeirQuery *query, uint64_t steps)
{
    (void)steps;
    State *state = data;
    Budget *budget = &state->budget;
    if (state->is_replaying)
        return true;
    budget_stop_clock(state);
    Spending *spending = spending_of(state, query);
    if (spending->request != budget->request)
        *spending = (Spending){.request = budget->request};
    budget->running = spending;
    budget->since_ms = steady_clock_ms();

    /* The dearer clock is read last. It spares a query that only waited for a busy machine. */
    int64_t most_ms = state->settings->max_query_ms;
    return budget_allows_output(spending) &&
           (spending->time_ms <= most_ms || thread_cpu_ms() - budget->cpu_start_ms <= most_ms);
}

char *budget_explain(const State *state, const Spending *spending)
{
    if (!budget_allows_output(spending))
        return string_printf("the query stopped, since one request gave over %zu MiB of results: "
                             "select less, or send fewer events at a time",
                             MAX_REPORT_BYTES / MIB);
    return string_printf("the query stopped at its time budget of %" PRId64
                         " ms for one request: look for patterns that share no variable, or raise "
                         "--max-query-time",
                         state->settings->max_query_ms);
}

void budget_lift_cap(State *state)
{
    if (!state->is_replaying)
        weir_engine_set_max_memory(state->engine, weir_engine_memory_bytes(state->engine) +
                                                      32 * state->batch.text_bytes + MIB);
}

void budget_restore_cap(State *state)
{
    if (!state->is_replaying)
        weir_engine_set_max_memory(state->engine, state->settings->max_memory);
}
