#include "io/read/sheet.h"

#include <inttypes.h>

#define NS_COLUMN "urn:weir:column:"

enum {
    MAX_MIXED_NOTES = 5
};

WeirStatus sheet_init(Sheet *sheet, Reading *reading)
{
    sheet->reading = reading;
    return reading->settings.map ? mapping_new(reading, &sheet->mapping) : WEIR_OK;
}

void sheet_free(Sheet *sheet)
{
    mapping_free(sheet->mapping);
    columns_free(&sheet->columns);
    buffer_free(&sheet->header);
    memory_free(sheet->looks.items);
    buffer_free(&sheet->time_name);
    buffer_free(&sheet->clock_name);
    graph_free(&sheet->event);
    buffer_free(&sheet->scratch);
}

void sheet_begin_file(Sheet *sheet)
{
    buffer_clear(&sheet->header);
    buffer_clear(&sheet->time_name);
    buffer_clear(&sheet->clock_name);
    sheet->columns.list.count = 0;
}

static size_t find_column(const Sheet *sheet, Buffer *name)
{
    return name->length ? columns_find(&sheet->columns, buffer_text(name)) : NO_SUCH_COLUMN;
}

WeirStatus sheet_set_columns(Sheet *sheet, const Text *written, size_t count)
{
    TRY(columns_set(&sheet->columns, written, count));
    for (sheet->looks.count = 0; sheet->looks.count < count;)
        TRY(ARRAY_PUSH(NULL, &sheet->looks, (ColumnLooks){0}));
    sheet->time_column = find_column(sheet, &sheet->time_name);
    sheet->clock_column = find_column(sheet, &sheet->clock_name);
    return sheet->mapping ? mapping_bind(sheet->mapping, &sheet->columns) : WEIR_OK;
}

/* The time column. */

void sheet_sample(Sheet *sheet, const Text *cells)
{
    for (size_t i = 0; i < sheet->looks.count; i++) {
        sheet->looks.items[i].shapes[time_shape(cells[i])] += cells[i].length > 0;
        sheet->looks.items[i].clocks += time_is_clock(cells[i]);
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
static Holding holding(const Sheet *sheet, size_t column)
{
    const ColumnLooks *looks = &sheet->looks.items[column];
    size_t dated = looks->shapes[SHAPE_DATE] + looks->shapes[SHAPE_DATE_TIME];
    if (dated && dated >= looks->shapes[SHAPE_OTHER])
        return looks->shapes[SHAPE_DATE_TIME] ? HOLDS_DATE_TIMES : HOLDS_DATES;
    return 2 * looks->clocks > looks->shapes[SHAPE_OTHER] ? HOLDS_CLOCKS : HOLDS_OTHER;
}

/* Returns how many columns hold that, and gives the last of them. */
static size_t count_holding(const Sheet *sheet, Holding what, size_t *column)
{
    size_t count = 0;
    for (size_t i = 0; i < sheet->looks.count; i++) {
        if (holding(sheet, i) == what) {
            count++;
            *column = i;
        }
    }
    return count;
}

static WeirStatus fail_to_choose(Sheet *sheet, const char *cause, Holding least)
{
    Buffer *list = &sheet->scratch;
    buffer_clear(list);
    for (size_t i = 0; i < sheet->looks.count && list->length < 400; i++)
        if (holding(sheet, i) >= least)
            buffer_printf(list, "%s%.*s", list->length ? ", " : "",
                          TEXT_SHOWN(column_name(&sheet->columns, i)));
    TRY(buffer_status(list));
    return reading_fail(sheet->reading, WEIR_BAD_DATA, (Position){0},
                        "%s: name one of %s with --time-property, or count events with --interval",
                        cause, buffer_text(list).bytes);
}

static WeirStatus find_given_column(Sheet *sheet, Text name)
{
    if (text_starts_with(name, TEXT("<")) && name.length > 1)
        name = (Text){name.bytes + 1, name.length - 2};
    if (text_starts_with(name, TEXT(NS_COLUMN)))
        name = text_from(name, strlen(NS_COLUMN));
    sheet->time_column =
        columns_find(&sheet->columns, text_from(name, text_starts_with(name, TEXT("?"))));
    if (sheet->time_column != NO_SUCH_COLUMN)
        return WEIR_OK;
    Error cause;
    error_set(&cause, WEIR_OK, "there is no column \"%.*s\"", TEXT_SHOWN(name));
    return fail_to_choose(sheet, cause.message, HOLDS_OTHER);
}

static WeirStatus find_only_column(Sheet *sheet)
{
    for (Holding what = HOLDS_DATE_TIMES; what >= HOLDS_DATES; what--) {
        size_t count = count_holding(sheet, what, &sheet->time_column);
        if (count)
            return count == 1 ? WEIR_OK
                              : fail_to_choose(sheet, "several columns hold date-times", what);
    }
    return fail_to_choose(sheet, "no column holds date-times", HOLDS_OTHER);
}

WeirStatus sheet_choose_time_column(Sheet *sheet)
{
    const char *given = sheet->reading->settings.time_property;
    TRY(given ? find_given_column(sheet, text_of(given)) : find_only_column(sheet));
    buffer_append(&sheet->time_name, column_name(&sheet->columns, sheet->time_column));
    size_t clock = 0;
    if (holding(sheet, sheet->time_column) == HOLDS_DATES &&
        count_holding(sheet, HOLDS_CLOCKS, &clock) == 1) {
        sheet->clock_column = clock;
        buffer_append(&sheet->clock_name, column_name(&sheet->columns, clock));
        reading_note(sheet->reading,
                     "a record's time is the date in %.*s and the time of day in %.*s",
                     TEXT_SHOWN(buffer_text(&sheet->time_name)),
                     TEXT_SHOWN(buffer_text(&sheet->clock_name)));
    }
    return sheet->time_name.failed ? WEIR_NO_MEMORY : buffer_status(&sheet->clock_name);
}

/* Events. */

static WeirStatus describe(Sheet *sheet, const Record *record)
{
    const Reading *reading = sheet->reading;
    WeirTerm subject = {WEIR_BLANK, reading->label_start, reading->label_start_length - 1, NULL,
                        NULL};
    Buffer *iri = &sheet->scratch;
    for (size_t i = 0; i < sheet->columns.list.count; i++) {
        Text cell = record->cells[i];
        if (!cell.length)
            continue;
        buffer_clear(iri);
        buffer_append(iri, TEXT(NS_COLUMN));
        buffer_append(iri, column_name(&sheet->columns, i));
        TRY(buffer_status(iri));
        TRY(graph_append(&sheet->event, &subject,
                         &(WeirTerm){WEIR_IRI, iri->bytes, iri->length, NULL, NULL},
                         &(WeirTerm){WEIR_LITERAL, cell.bytes, cell.length, NULL, NULL}));
        sheet->event.triples.items[sheet->event.triples.count - 1].object.type =
            (uint16_t)(record->types ? record->types[i] : cell_type(cell));
    }
    return WEIR_OK;
}

typedef struct {
    Sheet *sheet;
    Text source;
} Written;

static void write_record(const void *data)
{
    Sheet *sheet = ((const Written *)data)->sheet;
    Text source = ((const Written *)data)->source;
    Reading *reading = sheet->reading;
    while (source.length &&
           (source.bytes[source.length - 1] == '\n' || source.bytes[source.length - 1] == '\r'))
        source.length--;
    buffer_clear(&reading->text);
    buffer_append(&reading->text, buffer_text(&sheet->header));
    buffer_append(&reading->text, source);
    buffer_put(&reading->text, '\n');
}

WeirStatus sheet_reject(Sheet *sheet, Text source, Position at, const char *cause)
{
    WeirTime unused = 0;
    if (reading_ignores_times(sheet->reading))
        TRY(reading_take_turn(sheet->reading, &unused));
    write_record(&(Written){sheet, source});
    return reading_reject(sheet->reading, at, "%s", cause);
}

/* True if it has a time; else `fault` says why not. */
static bool find_time(Sheet *sheet, const Record *record, WeirTime *time, Error *fault)
{
    Text text = sheet->time_column == NO_SUCH_COLUMN ? TEXT("") : record->cells[sheet->time_column];
    if (!text.length) {
        error_set(fault, WEIR_BAD_DATA,
                  "the record has no time in %.*s: give it one, or name another column with "
                  "--time-property",
                  TEXT_SHOWN(buffer_text(&sheet->time_name)));
        return false;
    }
    if (sheet->clock_name.length) {
        Text clock =
            sheet->clock_column == NO_SUCH_COLUMN ? TEXT("") : record->cells[sheet->clock_column];
        buffer_clear(&sheet->scratch);
        buffer_printf(&sheet->scratch, "%.*sT%.*s", TEXT_SHOWN(text), TEXT_SHOWN(clock));
        text = buffer_text(&sheet->scratch);
    }
    const char *why = reading_time(sheet->reading, text, time);
    if (why)
        error_set(fault, WEIR_BAD_DATA, BAD_TIME, TEXT_SHOWN(text), why);
    return !why;
}

static bool is_within_limits(const Sheet *sheet, const Record *record, Error *fault)
{
    const Settings *settings = &sheet->reading->settings;
    for (size_t i = 0; i < sheet->columns.list.count; i++) {
        if (record->cells[i].length > settings->max_term_bytes) {
            error_set(fault, WEIR_LIMIT, "a cell is longer than %zu bytes: raise --max-term-size",
                      settings->max_term_bytes);
            return false;
        }
    }
    return true;
}

/* A sum passes over such text, or fails on it, and would not say why. */
static void note_mixed_columns(Sheet *sheet, const Record *record)
{
    for (size_t i = 0; i < sheet->looks.count && sheet->mixed_count < MAX_MIXED_NOTES; i++) {
        ColumnLooks *looks = &sheet->looks.items[i];
        if (!record->cells[i].length || (looks->has_number && looks->text_line))
            continue;
        if (datatype_is_numeric(record->types ? record->types[i] : cell_type(record->cells[i])))
            looks->has_number = true;
        else if (!looks->text_line)
            looks->text_line = record->line;
        if (!looks->has_number || !looks->text_line)
            continue;
        sheet->mixed_count++;
        reading_note(sheet->reading,
                     "the column %.*s has numbers, and on line %" PRIu64
                     " a cell that is not one and stays text",
                     TEXT_SHOWN(column_name(&sheet->columns, i)), looks->text_line);
    }
}

WeirStatus sheet_send(Sheet *sheet, const Record *record)
{
    Reading *reading = sheet->reading;
    WeirTime time = 0;
    Error fault;
    if (sheet_need_time_column(sheet)) {
        sheet_sample(sheet, record->cells);
        TRY(sheet_choose_time_column(sheet));
    }
    if (!is_within_limits(sheet, record, &fault) ||
        (!reading_ignores_times(reading) && !find_time(sheet, record, &time, &fault)))
        return sheet_reject(sheet, record->source, (Position){record->line, 1}, fault.message);
    if (reading_ignores_times(reading))
        TRY(reading_take_turn(reading, &time));
    note_mixed_columns(sheet, record);
    reading_begin_document(reading);
    weir_graph_clear(&sheet->event);
    TRY(sheet->mapping ? mapping_apply(sheet->mapping, record->cells, time, &sheet->event)
                       : describe(sheet, record));
    return reading_event(reading, &sheet->event, time, record->line,
                         (EventSource){write_record, &(Written){sheet, record->source}});
}
