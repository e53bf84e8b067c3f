/* A query's answer, from a report or from a file of expected results. */
#ifndef TEST_W3C_ANSWER_H
#define TEST_W3C_ANSWER_H

#include "test/w3c/document.h"

#include <weir/report.h>

#define MOST_COLUMNS 32

typedef struct {
    Term cells[MOST_COLUMNS];
} Row;

/* Answers that are compared share their columns. A graph has three, and a boolean is one row. */
typedef struct {
    Suite *suite;
    Term names[MOST_COLUMNS];
    size_t count;
} Heading;

typedef struct {
    Heading *heading;
    ARRAY(Row) rows;
} Answer;

void answer_free(Answer *answer);
void answer_add_row(Answer *answer);
void answer_bind(Answer *answer, const char *variable, Term term); /* in the last row */
void answer_set_boolean(Answer *answer, bool value);
void answer_read_report(Answer *answer, const WeirReport *report);

/* expected.c: SPARQL's XML or JSON results, a result set in RDF, or a graph. */
void answer_read_file(Answer *answer, Term file, WeirForm form);

void answer_drop_repeats(Answer *answer);

/* Equal under one renaming of blank nodes. The suite writes computed numbers in many ways, so
 * numbers are equal where their datatypes and values are. */
bool answers_match(const Answer *expected, const Answer *actual, bool ordered);

void answer_print(const Answer *answer, const char *title);

#endif
