#include "test/w3c/answer.h"

#include "test/support/rig.h"

void answer_free(Answer *answer)
{
    memory_free(answer->rows.items);
}

void answer_add_row(Answer *answer)
{
    assert_int_equal(ARRAY_PUSH(NULL, &answer->rows, (Row){{0}}), WEIR_OK);
}

void answer_bind(Answer *answer, const char *variable, Term term)
{
    Heading *heading = answer->heading;
    Term name = suite_iri(heading->suite, variable);
    size_t column = 0;
    while (column < heading->count && heading->names[column] != name)
        column++;
    assert_true(column < MOST_COLUMNS);
    heading->names[column] = name;
    heading->count = MAX(heading->count, column + 1);
    answer->rows.items[answer->rows.count - 1].cells[column] = term;
}

void answer_set_boolean(Answer *answer, bool value)
{
    answer_add_row(answer);
    answer_bind(answer, "boolean", boolean_term(value));
}

void answer_read_report(Answer *answer, const WeirReport *report)
{
    if (weir_report_form(report) == WEIR_FORM_ANSWER) {
        answer_set_boolean(answer, weir_report_answer(report));
        return;
    }
    for (size_t row = 0; row < weir_report_row_count(report); row++) {
        answer_add_row(answer);
        for (size_t column = 0; column < weir_report_column_count(report); column++) {
            WeirTerm term = weir_report_term(report, row, column);
            if (term.kind != WEIR_UNBOUND)
                answer_bind(answer, weir_report_column_name(report, column),
                            intern_view(&answer->heading->suite->dictionary, term));
        }
    }
}

void answer_drop_repeats(Answer *answer)
{
    size_t kept = 0;
    for (size_t i = 0; i < answer->rows.count; i++) {
        size_t same = 0;
        while (same < kept &&
               memcmp(&answer->rows.items[same], &answer->rows.items[i], sizeof(Row)) != 0)
            same++;
        if (same == kept)
            answer->rows.items[kept++] = answer->rows.items[i];
    }
    answer->rows.count = kept;
}

typedef struct {
    Term expected;
    Term actual;
} Renamed;

typedef struct {
    const Answer *expected;
    const Answer *actual;
    bool ordered;
    bool *taken; /* by actual row */
    ARRAY(Renamed) renaming;
} Matcher;

static bool terms_match(Matcher *matcher, Term expected, Term actual)
{
    Number numbers[2];
    int order = 0;
    if (term_kind(expected) != WEIR_BLANK || term_kind(actual) != WEIR_BLANK)
        return expected == actual ||
               (term_type(expected) == term_type(actual) && term_number(expected, &numbers[0]) &&
                term_number(actual, &numbers[1]) &&
                number_compare(numbers[0], numbers[1], &order) && order == 0);
    for (size_t i = 0; i < matcher->renaming.count; i++) {
        Renamed pair = matcher->renaming.items[i];
        if (pair.expected == expected || pair.actual == actual)
            return pair.expected == expected && pair.actual == actual;
    }
    return ARRAY_PUSH(NULL, &matcher->renaming, (Renamed){expected, actual}) == WEIR_OK;
}

static bool rows_match(Matcher *matcher, const Row *expected, const Row *actual)
{
    for (size_t i = 0; i < matcher->expected->heading->count; i++)
        if (!terms_match(matcher, expected->cells[i], actual->cells[i]))
            return false;
    return true;
}

/* It backtracks only over choices that renamed a node: any other match is as good as the first. */
static bool match_from(Matcher *matcher, size_t row)
{
    size_t count = matcher->expected->rows.count;
    if (row == count)
        return true;
    size_t renamed = matcher->renaming.count;
    for (size_t i = matcher->ordered ? row : 0; i < (matcher->ordered ? row + 1 : count); i++) {
        matcher->renaming.count = renamed;
        if (matcher->taken[i] || !rows_match(matcher, &matcher->expected->rows.items[row],
                                             &matcher->actual->rows.items[i]))
            continue;
        bool chose = matcher->renaming.count > renamed;
        matcher->taken[i] = true;
        if (match_from(matcher, row + 1))
            return true;
        matcher->taken[i] = false;
        if (!chose)
            break;
    }
    return false;
}

bool answers_match(const Answer *expected, const Answer *actual, bool ordered)
{
    Matcher matcher = {expected, actual, ordered,
                       .taken = memory_zeroed(NULL, actual->rows.count, sizeof(bool))};
    bool match = expected->rows.count == actual->rows.count && match_from(&matcher, 0);
    memory_free(matcher.taken);
    memory_free(matcher.renaming.items);
    return match;
}

void answer_print(const Answer *answer, const char *title)
{
    print_message("  %s:\n", title);
    for (size_t row = 0; row < answer->rows.count; row++) {
        for (size_t i = 0; i < answer->heading->count; i++) {
            Term term = answer->rows.items[row].cells[i];
            TermScratch scratch;
            const char *type = strchr(term_datatype_iri(term).bytes, '#');
            if (term)
                print_message("    %s=%s%s", term_string(answer->heading->names[i]).bytes,
                              term_text(term, &scratch).bytes, type ? type : "");
        }
        print_message("\n");
    }
}
