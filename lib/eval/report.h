/* The inside of a WeirReport. It borrows all that it points to. */
#ifndef EVAL_REPORT_H
#define EVAL_REPORT_H

#include "query/algebra.h"

typedef struct {
    bool known;
    WeirTime open;
    WeirTime close;
} Bounds;

struct WeirReport {
    const Query *query; /* for the names of columns and windows, and for prefixes */
    const char *query_name;
    WeirForm form;
    WeirR2S r2s;
    WeirTime time;
    bool flushed;
    bool is_one_shot;
    const Bounds *bounds; /* one for each window */
    bool answer;
    size_t row_count;
    size_t column_count;
    const Term *cells;    /* row by row */
    TermScratch *scratch; /* one for each cell, for the text of inline terms */
};

WeirForm query_report_form(const Query *query);
size_t query_column_count(const Query *query);
const char *query_column_name(const Query *query, size_t column); /* NULL past the last */
const char *query_window_name(const Query *query, size_t window);

#endif
