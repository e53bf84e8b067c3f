/* What one evaluation of a query gives. A report, and all text that it hands out, lives until the
 * callback that received it returns. */
#ifndef WEIR_REPORT_H
#define WEIR_REPORT_H

#include <weir/term.h>
#include <weir/time.h>

WEIR_BEGIN_DECLS

typedef struct WeirReport WeirReport;

typedef enum {
    WEIR_FORM_ROWS = 0,   /* SELECT */
    WEIR_FORM_ANSWER = 1, /* ASK */
    WEIR_FORM_GRAPH = 2   /* CONSTRUCT and DESCRIBE */
} WeirForm;

typedef enum {
    WEIR_RSTREAM = 0,
    WEIR_ISTREAM = 1,
    WEIR_DSTREAM = 2
} WeirR2S;

typedef void (*WeirReportFunc)(void *data, const WeirReport *report);

WEIR_API const char *weir_report_query_name(const WeirReport *report);
WEIR_API WeirForm weir_report_form(const WeirReport *report);
WEIR_API WeirTime weir_report_time(const WeirReport *report);

/* True if the end of the input, not progress, brought the report about. */
WEIR_API bool weir_report_is_flushed(const WeirReport *report);

/* The windows, in the query's order. An unnamed window's name is NULL. A window with no bounds of
 * its own gives its first and last event's time. Bounds are false where there are none yet. */
WEIR_API size_t weir_report_window_count(const WeirReport *report);
WEIR_API const char *weir_report_window_name(const WeirReport *report, size_t window);
WEIR_API bool weir_report_window_bounds(const WeirReport *report, size_t window, WeirTime *open,
                                        WeirTime *close);

/* Rows. A graph has a row for each triple, and the columns subject, predicate and object. */
WEIR_API size_t weir_report_row_count(const WeirReport *report);
WEIR_API size_t weir_report_column_count(const WeirReport *report);
WEIR_API const char *weir_report_column_name(const WeirReport *report, size_t column);
WEIR_API WeirTerm weir_report_term(const WeirReport *report, size_t row, size_t column);

/* The answer of an ASK query. */
WEIR_API bool weir_report_answer(const WeirReport *report);

WEIR_END_DECLS

#endif
