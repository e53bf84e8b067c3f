#include "flow/window.h"

Window window_make(Memory *memory, const WindowSpec *spec, Content content)
{
    return (Window){
        .spec = *spec,
        .content = content,
        .waiting = {.memory = memory},
        .held = {.memory = memory},
        .next_close = WEIR_TIME_END,
        .next_period = WEIR_TIME_END,
        .changed_at = WEIR_TIME_END,
        .flush_at = WEIR_TIME_END,
        .newest = WEIR_TIME_START,
    };
}

void window_free(Window *window)
{
    queue_free(&window->waiting);
    queue_free(&window->held);
}

static bool has_policy(const Window *window, unsigned policy)
{
    return window->spec.policies & policy;
}

void window_start(Window *window, WeirTime time)
{
    if (spec_closes_by_clock(&window->spec))
        window->next_close = spec_close_after(&window->spec, time);
    if (has_policy(window, REPORT_PERIODIC))
        window->next_period = spec_period_after(&window->spec, time);
}

/* The least key in the count window that closes at or after the `count`-th item. */
static int64_t least_count_key(const WindowSpec *spec, int64_t count)
{
    return (count + spec->step - 1) / spec->step * spec->step - spec->range;
}

/* The least key in the first window to close after `time`. */
static int64_t least_key(const Window *window, WeirTime time)
{
    switch (window->spec.shape) {
    case SHAPE_RANGE:
        return spec_open_at(&window->spec, time);
    case SHAPE_ELEMENTS:
    case SHAPE_PARTS:
        return least_count_key(&window->spec, window->count);
    case SHAPE_SESSION:
        return time >= window->newest + window->spec.range ? INT64_MAX : window->session_start;
    case SHAPE_ALL:
        break;
    }
    return INT64_MIN;
}

int64_t window_least_key(const Window *window, WeirTime time)
{
    return least_key(window, time);
}

static void extend_session(Window *window, WeirTime time)
{
    if (time >= window->newest + window->spec.range)
        window->session_start = time;
    if (has_policy(window, REPORT_ON_WINDOW_CLOSE))
        window->next_close = time + window->spec.range;
}

static WeirStatus add_counted(Window *window, Element *element)
{
    size_t items = window->spec.shape == SHAPE_PARTS ? element->parts : 1;
    for (size_t part = 0; part < items; part++) {
        int64_t key = window->count++;
        if (key >= least_count_key(&window->spec, window->count))
            TRY(queue_push(&window->waiting, (QueueItem){key, part, element}));
    }
    return WEIR_OK;
}

WeirStatus window_add(Window *window, Element *element, WeirTime now)
{
    if (element->time < now && spec_needs_order(&window->spec))
        return WEIR_OK;
    if (window->spec.shape == SHAPE_SESSION)
        extend_session(window, element->time);
    window->newest = MAX(window->newest, element->time);
    window->element_start = window->count;

    size_t waited = queue_size(&window->waiting);
    bool changes = false;
    if (spec_counts(&window->spec)) {
        TRY(add_counted(window, element));
        const QueueItem *oldest = queue_first(&window->held);
        changes = oldest && oldest->key < least_key(window, now);
    } else if (element->time >= least_key(window, now)) {
        QueueItem item = {element->time, (uint64_t)window->count++, element};
        TRY(queue_push(&window->waiting, item));
    }
    changes = changes || queue_size(&window->waiting) > waited;

    if (changes && has_policy(window, REPORT_ON_CONTENT_CHANGE)) {
        const WindowHooks *hooks = &window->spec.hooks;
        if (hooks->trigger)
            window->batched = hooks->trigger(hooks->data, element) ? window->spec.batch : 0;
        else if (window->spec.batch)
            window->batched++;
        else
            window->changed_at = now;
    }
    return WEIR_OK;
}

/* When time alone takes the oldest held element out of the open window. */
static WeirTime next_expiry(const Window *window)
{
    const QueueItem *oldest = queue_first(&window->held);
    if (oldest && window->spec.shape == SHAPE_RANGE)
        return spec_expiry(&window->spec, oldest->key);
    if (oldest && window->spec.shape == SHAPE_SESSION)
        return window->newest + window->spec.range;
    return WEIR_TIME_END;
}

Instant window_next(const Window *window)
{
    if (window->spent)
        return (Instant){WEIR_TIME_END, AFTER_ELEMENTS};
    WeirTime before = MIN(window->next_close, window->next_period);
    WeirTime after = MIN(window->changed_at, window->flush_at);
    if (has_policy(window, REPORT_ON_CONTENT_CHANGE) && window->spec.batch <= 1)
        after = MIN(after, next_expiry(window));
    return before <= after ? (Instant){before, BEFORE_ELEMENTS} : (Instant){after, AFTER_ELEMENTS};
}

static WeirStatus tell_content(const Window *window, const QueueItem *item, int sign)
{
    return window->content.change(window->content.data, item->element, window_part(window, item),
                                  sign);
}

/* Makes the snapshot hold the keys in [least, limit). */
static WeirStatus slide(Window *window, int64_t least, int64_t limit)
{
    WeirStatus status = WEIR_OK;
    const QueueItem *first = NULL;
    window->snapshots++;
    while (status == WEIR_OK && (first = queue_first(&window->held)) && first->key < least) {
        queue_prefetch(&window->held);
        QueueItem item = queue_pop(&window->held);
        status = tell_content(window, &item, -1);
        element_release(item.element);
    }
    while (status == WEIR_OK && (first = queue_first(&window->waiting)) && first->key < limit) {
        QueueItem item = queue_pop(&window->waiting);
        if (item.key >= least && (status = queue_push(&window->held, item)) == WEIR_OK)
            status = tell_content(window, &item, +1);
        element_release(item.element);
    }
    return status;
}

/* Notes the bounds of the first window to close after `time`, which the snapshot shows. */
static void set_bounds(Window *window, WeirTime time)
{
    const QueueItem *oldest = queue_first(&window->held);
    window->has_bounds = oldest || window->spec.shape == SHAPE_RANGE;
    if (window->spec.shape == SHAPE_RANGE) {
        window->close = spec_close_after(&window->spec, time);
        window->open = spec_open_at(&window->spec, time);
    } else if (oldest) {
        window->open = oldest->element->time;
        window->close = window->newest;
    }
}

WeirStatus window_snapshot(Window *window, Instant instant)
{
    WeirTime time = instant.time;
    if (instant.phase == BEFORE_ELEMENTS) {
        if (window->next_close == time)
            window->next_close = spec_closes_by_clock(&window->spec)
                                     ? spec_close_after(&window->spec, time)
                                     : WEIR_TIME_END;
        if (window->next_period == time)
            window->next_period = spec_period_after(&window->spec, time);
        time--; /* the window that closes at this instant is still the open one */
    } else {
        window->changed_at = window->flush_at = WEIR_TIME_END;
        window->batched = 0;
    }
    TRY(slide(window, least_key(window, time), INT64_MAX));
    set_bounds(window, time);
    return WEIR_OK;
}

static bool count_close_is_due(const Window *window)
{
    return spec_counts(&window->spec) && has_policy(window, REPORT_ON_WINDOW_CLOSE) &&
           window->count - window->closed_count >= window->spec.step;
}

bool window_due_at_element(const Window *window, size_t *part)
{
    *part = WHOLE_ELEMENT;
    if (!count_close_is_due(window))
        return window->spec.batch && window->batched >= window->spec.batch;
    int64_t close = window->closed_count + window->spec.step;
    if (close < window->count)
        *part = (size_t)(close - window->element_start - 1);
    return true;
}

WeirStatus window_snapshot_at_element(Window *window, WeirTime time)
{
    if (!count_close_is_due(window))
        return window_snapshot(window, (Instant){time, AT_ELEMENT});
    window->closed_count += window->spec.step;
    if (window->closed_count == window->count) {
        window->changed_at = WEIR_TIME_END;
        window->batched = 0;
    }
    TRY(slide(window, window->closed_count - window->spec.range, window->closed_count));
    set_bounds(window, time);
    return WEIR_OK;
}

void window_flush(Window *window, WeirTime time)
{
    bool unclosed = spec_counts(&window->spec) && has_policy(window, REPORT_ON_WINDOW_CLOSE) &&
                    window->count > window->closed_count;
    if (unclosed || window->batched)
        window->flush_at = MAX(window->newest, time);
}

int64_t window_beat_ms(const Window *window)
{
    int64_t step = spec_closes_by_clock(&window->spec) ? window->spec.step : 0;
    if (window->spec.hooks.scope && window->next_close != WEIR_TIME_END)
        step = spec_close_after(&window->spec, window->next_close) - window->next_close;
    if (!has_policy(window, REPORT_PERIODIC))
        return step;
    return step ? MIN(step, window->spec.period_ms) : window->spec.period_ms;
}

WeirTime window_unchanged_until(const Window *window)
{
    WeirTime next = window_next(window).time;
    if (queue_size(&window->waiting) || !window_beat_ms(window) || window->spent)
        return next;
    WeirTime until = MIN(next_expiry(window), window->flush_at);
    if (!spec_closes_by_clock(&window->spec))
        until = MIN(until, window->next_close);
    return MAX(next, until);
}

void window_skip_to(Window *window, WeirTime time)
{
    const WindowSpec *spec = &window->spec;
    if (spec_closes_by_clock(spec) && time > window->next_close)
        window->next_close = spec_close_until(spec, window->next_close, time);
    if (time > window->next_period)
        window->next_period = spec_period_after(spec, time) - spec->period_ms;
}
