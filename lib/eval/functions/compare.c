/* = != < > <= >= (SPARQL 1.1, 17.3), extended to XSD's dates, times and durations. */
#include "eval/functions/function.h"

typedef enum {
    ORDERED,
    UNORDERED,    /* unequal, and neither is less: NaN */
    UNEQUAL,      /* known to differ, and with no order */
    INCOMPARABLE, /* nothing is known, unless they are the same term */
} Relation;

/* xsd:dateTimeStamp is an xsd:dateTime. */
static Datatype moment_type(Term term)
{
    return term_type(term) == TYPE_DATE_TIME_STAMP ? TYPE_DATE_TIME : term_type(term);
}

static bool has_known_value(Term term)
{
    return term_type(term) == TYPE_STRING || !term_has_entry(term) || term_entry(term)->has_value;
}

static Relation relate_others(Term a, Term b, int *order)
{
    bool truths[2];
    Moment moments[2];
    Duration durations[2];
    if (term_type(a) == TYPE_STRING && term_type(b) == TYPE_STRING) {
        *order = text_compare(term_string(a), term_string(b));
        return ORDERED;
    }
    if (term_boolean(a, &truths[0]) && term_boolean(b, &truths[1])) {
        *order = truths[0] - truths[1];
        return ORDERED;
    }
    if (moment_type(a) == moment_type(b) && term_moment(a, &moments[0]) &&
        term_moment(b, &moments[1]))
        return moment_compare(moments[0], moments[1], order) ? ORDERED : INCOMPARABLE;
    if (term_duration(a, &durations[0]) && term_duration(b, &durations[1]))
        return xsd_duration_compare(durations[0], durations[1], order) ? ORDERED : UNEQUAL;

    bool differ = term_kind(a) != WEIR_LITERAL || term_kind(b) != WEIR_LITERAL ||
                  term_type(a) == TYPE_LANG_STRING || term_type(b) == TYPE_LANG_STRING ||
                  (has_known_value(a) && has_known_value(b));
    return differ && a != b ? UNEQUAL : INCOMPARABLE;
}

static bool is_inline_number(Term term)
{
    return term_is_inline_double(term) || term_is_inline_integer(term);
}

static double inline_number(Term term)
{
    return term_is_inline_double(term) ? term_inline_double(term)
                                       : (double)term_inline_integer(term);
}

static inline Relation relate(Term a, Term b, int *order)
{
    /* A double holds every inline integer exactly, and a number beside a double becomes one. */
    double x = 0;
    double y = 0;
    Number numbers[2];
    if (is_inline_number(a) && is_inline_number(b)) {
        x = inline_number(a);
        y = inline_number(b);
    } else if (!term_number(a, &numbers[0]) || !term_number(b, &numbers[1])) {
        return relate_others(a, b, order);
    } else if (numbers[0].type != TYPE_DOUBLE && numbers[1].type != TYPE_DOUBLE) {
        return number_compare(numbers[0], numbers[1], order) ? ORDERED : UNORDERED;
    } else {
        term_nearest_double(a, &x);
        term_nearest_double(b, &y);
    }
    *order = COMPARE(x, y);
    return __builtin_isunordered(x, y) ? UNORDERED : ORDERED;
}

Term compare_terms(Builtin builtin, Term a, Term b)
{
    if (!a || !b)
        return UNBOUND;
    int order = 0;
    Relation relation = relate(a, b, &order);
    if (builtin == FN_EQUAL || builtin == FN_NOT_EQUAL) {
        if (relation == INCOMPARABLE && a != b)
            return UNBOUND;
        bool equal = relation == ORDERED ? order == 0 : relation == INCOMPARABLE;
        return boolean_term(equal == (builtin == FN_EQUAL));
    }
    if (relation != ORDERED)
        return relation == UNORDERED ? TERM_FALSE : UNBOUND;
    if (order == 0)
        return boolean_term(builtin == FN_LESS_OR_EQUAL || builtin == FN_GREATER_OR_EQUAL);
    return boolean_term((order < 0) == (builtin == FN_LESS || builtin == FN_LESS_OR_EQUAL));
}
