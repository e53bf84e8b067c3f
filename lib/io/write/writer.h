/* The inside of a writer, and one entry point for each format. Formats append to `out`. */
#ifndef IO_WRITE_WRITER_H
#define IO_WRITE_WRITER_H

#include "eval/report.h"
#include "io/write/spelling.h"

#include <weir/writer.h>

struct WeirWriter {
    WeirFormat format;
    WeirWriteFunc write;
    void *data;
    bool formula_guard;
    Error error;
    Buffer out;
    Buffer scratch;
    WeirGraph graph;

    size_t query_count;
    ARRAY(char *) columns;  /* of all its queries, pooled */
    ARRAY(size_t) places;   /* where the current report has each of them */
    ARRAY(Prefix) prefixes; /* of its first query */
    bool is_one_shot;
    bool has_begun; /* the header, or the prefixes, are out */

    /* Graphs of one millisecond are told apart by number. */
    WeirTime last_time;
    uint64_t graphs_at_last_time;
};

WeirStatus writer_declare(WeirWriter *writer, const Query *query, const char *name);

/* Passes on what has gathered, if that is much. A long report need not be held whole. */
WeirStatus writer_spill(WeirWriter *writer);

static inline TermParts report_parts(const WeirReport *report, size_t row, size_t column,
                                     TermScratch *scratch)
{
    return parts_of_term(report->cells[row * report->column_count + column], scratch);
}

/* separated.c: CSV and TSV */
void write_separated_header(WeirWriter *writer);
WeirStatus write_separated(WeirWriter *writer, const WeirReport *report);

/* table.c */
WeirStatus write_table(WeirWriter *writer, const WeirReport *report);

/* json.c: `graph` is NULL for rows and answers. */
WeirStatus write_json_report(WeirWriter *writer, const WeirReport *report, const WeirGraph *graph);
WeirStatus write_json_event(WeirWriter *writer, const WeirGraph *graph, WeirTime time);
WeirStatus write_json_ld(WeirWriter *writer, const WeirGraph *graph);

/* quads.c: TriG and N-Quads. `name` is NULL for the default graph. */
WeirStatus write_quads(WeirWriter *writer, const WeirGraph *graph, const TermParts *name,
                       WeirTime time);

#endif
