#include "eval/report.h"

WeirForm query_report_form(const Query *query)
{
    if (query->form == FORM_SELECT)
        return WEIR_FORM_ROWS;
    return query->form == FORM_ASK ? WEIR_FORM_ANSWER : WEIR_FORM_GRAPH;
}

size_t query_column_count(const Query *query)
{
    if (query_report_form(query) == WEIR_FORM_GRAPH)
        return 3;
    return query->select ? query->select->projection.count : 0;
}

const char *query_column_name(const Query *query, size_t column)
{
    static const char *const places[] = {"subject", "predicate", "object"};
    if (column >= query_column_count(query))
        return NULL;
    if (query->form != FORM_SELECT)
        return column < COUNT_OF(places) ? places[column] : NULL;
    return query->variables.items[query->select->projection.items[column].var].name;
}

const char *query_window_name(const Query *query, size_t window)
{
    Term name = window < query->windows.count ? query->windows.items[window].name : UNBOUND;
    return name ? term_string(name).bytes : NULL;
}

const char *weir_report_query_name(const WeirReport *report)
{
    return report->query_name;
}

WeirForm weir_report_form(const WeirReport *report)
{
    return report->form;
}

WeirTime weir_report_time(const WeirReport *report)
{
    return report->time;
}

bool weir_report_is_flushed(const WeirReport *report)
{
    return report->flushed;
}

size_t weir_report_window_count(const WeirReport *report)
{
    return report->query->windows.count;
}

const char *weir_report_window_name(const WeirReport *report, size_t window)
{
    return query_window_name(report->query, window);
}

bool weir_report_window_bounds(const WeirReport *report, size_t window, WeirTime *open,
                               WeirTime *close)
{
    if (window >= report->query->windows.count || !report->bounds[window].known)
        return false;
    *open = report->bounds[window].open;
    *close = report->bounds[window].close;
    return true;
}

size_t weir_report_row_count(const WeirReport *report)
{
    return report->row_count;
}

size_t weir_report_column_count(const WeirReport *report)
{
    return report->column_count;
}

const char *weir_report_column_name(const WeirReport *report, size_t column)
{
    return query_column_name(report->query, column);
}

WeirTerm weir_report_term(const WeirReport *report, size_t row, size_t column)
{
    if (row >= report->row_count || column >= report->column_count)
        return weir_iri(NULL);
    size_t cell = row * report->column_count + column;
    return term_view(report->cells[cell], &report->scratch[cell]);
}

bool weir_report_answer(const WeirReport *report)
{
    return report->answer;
}
