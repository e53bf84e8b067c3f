/* From a record's cells to its event, for CSV and JSON Lines alike. */
#ifndef IO_READ_ROWS_H
#define IO_READ_ROWS_H

#include "io/read/mapping.h"

/* One cell for each column, in UTF-8. */
typedef struct {
    const Text *cells;
    const Datatype *types; /* or NULL: numbers are told by their looks */
    uint64_t line;
    Text source;
} Record;

/* What a sample of records has shown of one column. */
typedef struct {
    size_t shapes[SHAPE_DATE_TIME + 1];
    size_t clocks;
} ColumnLooks;

typedef struct {
    Reading *reading;
    Mapping *mapping; /* or NULL */
    ColumnNames columns;
    Buffer header; /* what a rejected record needs before it */

    ARRAY(ColumnLooks) looks;
    Buffer time_name;  /* empty until it is chosen */
    Buffer clock_name; /* of the column with the time of day, where that stands apart */
    size_t time_column;
    size_t clock_column;

    WeirGraph event;
    Buffer scratch;
} Rows;

/* `rows` is zeroed. Whether or not this succeeds, the caller frees them. */
WeirStatus rows_init(Rows *rows, Reading *reading);
void rows_free(Rows *rows);

/* Forgets the time column. */
void rows_begin_file(Rows *rows);

WeirStatus rows_set_columns(Rows *rows, const Text *written, size_t count);

static inline bool rows_need_time_column(const Rows *rows)
{
    return !rows->time_name.length && !reading_ignores_times(rows->reading);
}

/* The time column is the option's, else the only one in which the sampled records have date-times.
 */
void rows_sample(Rows *rows, const Text *cells);
WeirStatus rows_choose_time_column(Rows *rows);

WeirStatus rows_send(Rows *rows, const Record *record);
WeirStatus rows_reject(Rows *rows, Text source, Position at, const char *cause);

/* TYPE_INTEGER, TYPE_DECIMAL or TYPE_DOUBLE for a number, and else TYPE_STRING. */
Datatype cell_type(Text cell);

#endif
