#include "io/read/rows.h"

#define NS_COLUMN "urn:weir:column:"

WeirStatus rows_init(Rows *rows, Reading *reading)
{
    rows->reading = reading;
    return reading->settings.map ? mapping_new(reading, &rows->mapping) : WEIR_OK;
}

void rows_free(Rows *rows)
{
    mapping_free(rows->mapping);
    columns_free(&rows->columns);
    buffer_free(&rows->header);
    memory_free(rows->looks.items);
    buffer_free(&rows->time_name);
    buffer_free(&rows->clock_name);
    graph_free(&rows->event);
    buffer_free(&rows->scratch);
}

void rows_begin_file(Rows *rows)
{
    buffer_clear(&rows->header);
    buffer_clear(&rows->time_name);
    buffer_clear(&rows->clock_name);
    rows->columns.list.count = 0;
}

static size_t find_column(const Rows *rows, Buffer *name)
{
    return name->length ? columns_find(&rows->columns, buffer_text(name)) : NO_SUCH_COLUMN;
}

WeirStatus rows_set_columns(Rows *rows, const Text *written, size_t count)
{
    TRY(columns_set(&rows->columns, written, count));
    for (rows->looks.count = 0; rows->looks.count < count;)
        TRY(ARRAY_PUSH(NULL, &rows->looks, (ColumnLooks){0}));
    rows->time_column = find_column(rows, &rows->time_name);
    rows->clock_column = find_column(rows, &rows->clock_name);
    return rows->mapping ? mapping_bind(rows->mapping, &rows->columns) : WEIR_OK;
}

/* The time column. */

void rows_sample(Rows *rows, const Text *cells)
{
    for (size_t i = 0; i < rows->looks.count; i++) {
        rows->looks.items[i].shapes[time_shape(cells[i])] += cells[i].length > 0;
        rows->looks.items[i].clocks += time_is_clock(cells[i]);
    }
}

typedef enum {
    HOLDS_OTHER,
    HOLDS_CLOCKS,
    HOLDS_DATES,
    HOLDS_DATE_TIMES
} Holding;

/* By most of its cells, so that neither a bad time nor a remark that starts with a date misleads.
 */
static Holding holding(const Rows *rows, size_t column)
{
    const ColumnLooks *looks = &rows->looks.items[column];
    size_t dated = looks->shapes[SHAPE_DATE] + looks->shapes[SHAPE_DATE_TIME];
    if (dated && dated >= looks->shapes[SHAPE_OTHER])
        return looks->shapes[SHAPE_DATE_TIME] ? HOLDS_DATE_TIMES : HOLDS_DATES;
    return 2 * looks->clocks > looks->shapes[SHAPE_OTHER] ? HOLDS_CLOCKS : HOLDS_OTHER;
}

/* Returns how many columns hold that, and gives the last of them. */
static size_t count_holding(const Rows *rows, Holding what, size_t *column)
{
    size_t count = 0;
    for (size_t i = 0; i < rows->looks.count; i++) {
        if (holding(rows, i) == what) {
            count++;
            *column = i;
        }
    }
    return count;
}

static WeirStatus fail_to_choose(Rows *rows, const char *cause, Holding least)
{
    Buffer *list = &rows->scratch;
    buffer_clear(list);
    for (size_t i = 0; i < rows->looks.count && list->length < 400; i++)
        if (holding(rows, i) >= least)
            buffer_printf(list, "%s%.*s", list->length ? ", " : "",
                          TEXT_SHOWN(column_name(&rows->columns, i)));
    TRY(buffer_status(list));
    return reading_fail(rows->reading, WEIR_BAD_DATA, (Position){0},
                        "%s: name one of %s with --time-property, or count events with --interval",
                        cause, buffer_text(list).bytes);
}

static WeirStatus find_given_column(Rows *rows, Text name)
{
    if (text_starts_with(name, TEXT("<")) && name.length > 1)
        name = (Text){name.bytes + 1, name.length - 2};
    if (text_starts_with(name, TEXT(NS_COLUMN)))
        name = text_from(name, strlen(NS_COLUMN));
    rows->time_column =
        columns_find(&rows->columns, text_from(name, text_starts_with(name, TEXT("?"))));
    if (rows->time_column != NO_SUCH_COLUMN)
        return WEIR_OK;
    Error cause;
    error_set(&cause, WEIR_OK, "there is no column \"%.*s\"", TEXT_SHOWN(name));
    return fail_to_choose(rows, cause.message, HOLDS_OTHER);
}

static WeirStatus find_only_column(Rows *rows)
{
    for (Holding what = HOLDS_DATE_TIMES; what >= HOLDS_DATES; what--) {
        size_t count = count_holding(rows, what, &rows->time_column);
        if (count)
            return count == 1 ? WEIR_OK
                              : fail_to_choose(rows, "several columns hold date-times", what);
    }
    return fail_to_choose(rows, "no column holds date-times", HOLDS_OTHER);
}

WeirStatus rows_choose_time_column(Rows *rows)
{
    const char *given = rows->reading->settings.time_property;
    TRY(given ? find_given_column(rows, text_of(given)) : find_only_column(rows));
    buffer_append(&rows->time_name, column_name(&rows->columns, rows->time_column));
    size_t clock = 0;
    if (holding(rows, rows->time_column) == HOLDS_DATES &&
        count_holding(rows, HOLDS_CLOCKS, &clock) == 1) {
        rows->clock_column = clock;
        buffer_append(&rows->clock_name, column_name(&rows->columns, clock));
        reading_note(
            rows->reading, "a record's time is the date in %.*s and the time of day in %.*s",
            TEXT_SHOWN(buffer_text(&rows->time_name)), TEXT_SHOWN(buffer_text(&rows->clock_name)));
    }
    return rows->time_name.failed ? WEIR_NO_MEMORY : buffer_status(&rows->clock_name);
}

/* Events. */

static size_t skip_digits(Text text, size_t *at)
{
    size_t start = *at;
    while (*at < text.length && is_digit(text.bytes[*at]))
        ++*at;
    return *at - start;
}

static bool skip_either(Text text, size_t *at, char one, char other)
{
    bool found = *at < text.length && (text.bytes[*at] == one || text.bytes[*at] == other);
    *at += found;
    return found;
}

Datatype cell_type(Text cell)
{
    size_t at = 0;
    skip_either(cell, &at, '-', '+');
    size_t digits = skip_digits(cell, &at);
    Datatype type = skip_either(cell, &at, '.', '.') ? TYPE_DECIMAL : TYPE_INTEGER;
    digits += skip_digits(cell, &at);
    if (skip_either(cell, &at, 'e', 'E')) {
        skip_either(cell, &at, '-', '+');
        type = skip_digits(cell, &at) ? TYPE_DOUBLE : TYPE_STRING;
    }
    return digits && at == cell.length ? type : TYPE_STRING;
}

static WeirStatus describe(Rows *rows, const Record *record)
{
    const Reading *reading = rows->reading;
    WeirTerm subject = {WEIR_BLANK, reading->label_start, reading->label_start_length - 1, NULL,
                        NULL};
    Buffer *iri = &rows->scratch;
    for (size_t i = 0; i < rows->columns.list.count; i++) {
        Text cell = record->cells[i];
        if (!cell.length)
            continue;
        buffer_clear(iri);
        buffer_append(iri, TEXT(NS_COLUMN));
        buffer_append(iri, column_name(&rows->columns, i));
        TRY(buffer_status(iri));
        TRY(graph_append(&rows->event, &subject,
                         &(WeirTerm){WEIR_IRI, iri->bytes, iri->length, NULL, NULL},
                         &(WeirTerm){WEIR_LITERAL, cell.bytes, cell.length, NULL, NULL}));
        rows->event.triples.items[rows->event.triples.count - 1].object.type =
            (uint16_t)(record->types ? record->types[i] : cell_type(cell));
    }
    return WEIR_OK;
}

WeirStatus rows_reject(Rows *rows, Text source, Position at, const char *cause)
{
    Reading *reading = rows->reading;
    WeirTime unused = 0;
    if (reading_ignores_times(reading))
        TRY(reading_take_turn(reading, &unused));
    while (source.length &&
           (source.bytes[source.length - 1] == '\n' || source.bytes[source.length - 1] == '\r'))
        source.length--;
    buffer_clear(&reading->text);
    buffer_append(&reading->text, buffer_text(&rows->header));
    buffer_append(&reading->text, source);
    buffer_put(&reading->text, '\n');
    return reading_reject(reading, at, "%s", cause);
}

/* True if it has a time; else `fault` says why not. */
static bool find_time(Rows *rows, const Record *record, WeirTime *time, Error *fault)
{
    Text text = rows->time_column == NO_SUCH_COLUMN ? TEXT("") : record->cells[rows->time_column];
    if (!text.length) {
        error_set(fault, WEIR_BAD_DATA,
                  "the record has no time in %.*s: give it one, or name another column with "
                  "--time-property",
                  TEXT_SHOWN(buffer_text(&rows->time_name)));
        return false;
    }
    if (rows->clock_name.length) {
        Text clock =
            rows->clock_column == NO_SUCH_COLUMN ? TEXT("") : record->cells[rows->clock_column];
        buffer_clear(&rows->scratch);
        buffer_printf(&rows->scratch, "%.*sT%.*s", TEXT_SHOWN(text), TEXT_SHOWN(clock));
        text = buffer_text(&rows->scratch);
    }
    const char *why = reading_time(rows->reading, text, time);
    if (why)
        error_set(fault, WEIR_BAD_DATA, BAD_TIME, TEXT_SHOWN(text), why);
    return !why;
}

static bool is_within_limits(const Rows *rows, const Record *record, Error *fault)
{
    const Settings *settings = &rows->reading->settings;
    for (size_t i = 0; i < rows->columns.list.count; i++) {
        if (record->cells[i].length > settings->max_term_bytes) {
            error_set(fault, WEIR_LIMIT, "a cell is longer than %zu bytes: raise --max-term-size",
                      settings->max_term_bytes);
            return false;
        }
    }
    return true;
}

WeirStatus rows_send(Rows *rows, const Record *record)
{
    Reading *reading = rows->reading;
    WeirTime time = 0;
    Error fault;
    if (!is_within_limits(rows, record, &fault) ||
        (!reading_ignores_times(reading) && !find_time(rows, record, &time, &fault)))
        return rows_reject(rows, record->source, (Position){record->line, 1}, fault.message);
    if (reading_ignores_times(reading))
        TRY(reading_take_turn(reading, &time));
    reading_begin_document(reading);
    weir_graph_clear(&rows->event);
    TRY(rows->mapping ? mapping_apply(rows->mapping, record->cells, time, &rows->event)
                      : describe(rows, record));
    return reading_event(reading, &rows->event, time, record->line);
}
