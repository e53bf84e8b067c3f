/* Functions on dates and times (SPARQL 1.1, 17.4.5), and XPath's arithmetic on them and on
 * durations. A moment with no zone counts as UTC beside one that has a zone. */
#include "eval/functions/family.h"

#include <stdlib.h>

#define MINUTE (60 * DECIMAL_ONE)

Moment moment_as(Moment moment, Datatype type)
{
    Int128 clock = 0;
    moment_split(moment, &clock);
    if (type == TYPE_DATE)
        moment.local_seconds -= clock;
    else if (type == TYPE_TIME)
        moment.local_seconds = clock;
    return moment;
}

/* An error where it is too long to be read back. */
static Term make_duration(Runtime *runtime, Duration duration, Datatype type)
{
    Term term = runtime_made(runtime, intern_duration(runtime->dictionary, duration, type));
    return term_duration(term, &duration) ? term : UNBOUND;
}

static Term zone_text(Moment moment, Runtime *runtime)
{
    Buffer *out = start_string(runtime);
    int minutes = abs(moment.zone_minutes);
    if (minutes)
        buffer_printf(out, "%c%02d:%02d", moment.zone_minutes < 0 ? '-' : '+', minutes / 60,
                      minutes % 60);
    else if (moment.has_zone)
        buffer_put(out, 'Z');
    return finish_string(runtime, UNBOUND);
}

Term call_on_moment(Builtin builtin, Term argument, Runtime *runtime)
{
    Moment moment;
    Datatype lacking = builtin <= FN_DAY       ? TYPE_TIME
                       : builtin <= FN_SECONDS ? TYPE_DATE
                                               : TYPE_NONE;
    if (!term_moment(argument, &moment) || term_type(argument) == lacking)
        return UNBOUND;
    Int128 clock = 0;
    Date date = moment_split(moment, &clock);
    Duration zone = {.seconds = moment.zone_minutes * MINUTE};
    switch (builtin) {
    case FN_YEAR:
        return small_integer_term(date.year);
    case FN_MONTH:
        return small_integer_term(date.month);
    case FN_DAY:
        return small_integer_term(date.day);
    case FN_HOURS:
        return small_integer_term(clock / MINUTE / 60);
    case FN_MINUTES:
        return small_integer_term(clock / MINUTE % 60);
    case FN_SECONDS:
        return make_number(runtime, decimal_number(clock % MINUTE));
    case FN_TIMEZONE:
        return moment.has_zone ? make_duration(runtime, zone, TYPE_DAY_TIME_DURATION) : UNBOUND;
    default:
        return zone_text(moment, runtime);
    }
}

/* Arithmetic on an xsd:dateTimeStamp gives an xsd:dateTime. */
static Datatype primitive_type(Term term)
{
    return term_type(term) == TYPE_DATE_TIME_STAMP ? TYPE_DATE_TIME : term_type(term);
}

static Duration negated(Duration duration)
{
    return (Duration){-duration.seconds, -duration.months};
}

static Term moment_difference(Term later, Term earlier, Runtime *runtime)
{
    Moment a;
    Moment b;
    if (primitive_type(later) != primitive_type(earlier) || !term_moment(later, &a) ||
        !term_moment(earlier, &b))
        return UNBOUND;
    Duration difference = {.seconds = moment_utc_seconds(a) - moment_utc_seconds(b)};
    return make_duration(runtime, difference, TYPE_DAY_TIME_DURATION);
}

/* `left` is a moment or a duration. */
static Term add_duration(Term left, Term right, bool subtract, Runtime *runtime)
{
    Duration step;
    if (!term_duration(right, &step))
        return UNBOUND;
    step = subtract ? negated(step) : step;
    Datatype type = primitive_type(left);
    Moment moment;
    if (term_moment(left, &moment)) {
        if ((type == TYPE_TIME && step.months) || !moment_add(moment, step, &moment))
            return UNBOUND;
        return runtime_made(runtime,
                            intern_moment(runtime->dictionary, moment_as(moment, type), type));
    }
    Duration sum;
    if (!term_duration(left, &sum))
        return UNBOUND;
    sum = (Duration){sum.seconds + step.seconds, sum.months + step.months};
    if (COMPARE(sum.seconds, 0) * COMPARE(sum.months, 0) < 0)
        return UNBOUND; /* a month less a day has no name */
    return make_duration(runtime, sum, type == term_type(right) ? type : TYPE_DURATION);
}

static bool scale(char symbol, Number amount, Number factor, Int128 *scaled)
{
    if (!number_calculate(symbol, amount, factor, &amount) ||
        !number_cast(amount, TYPE_DECIMAL, &amount))
        return false;
    *scaled = amount.exact;
    return true;
}

static Term scale_duration(char symbol, Term term, Term by, Runtime *runtime)
{
    Duration duration;
    Number factor;
    Int128 months = 0;
    if (!term_duration(term, &duration) || !term_number(by, &factor) ||
        !scale(symbol, decimal_number(duration.seconds), factor, &duration.seconds) ||
        !scale(symbol, integer_number(duration.months), factor, &months) ||
        MAX(months, -months) / DECIMAL_ONE >= INT64_MAX)
        return UNBOUND;
    months += DECIMAL_ONE / 2;
    duration.months = (int64_t)(months / DECIMAL_ONE - (months % DECIMAL_ONE < 0));
    return make_duration(runtime, duration, term_type(term));
}

static Term duration_ratio(Term dividend, Term divisor, Runtime *runtime)
{
    Duration a;
    Duration b;
    Number ratio;
    if (!term_duration(dividend, &a) || !term_duration(divisor, &b))
        return UNBOUND;
    bool in_months = a.months || b.months;
    if ((in_months && (a.seconds || b.seconds)) ||
        !number_calculate('/', decimal_number(in_months ? a.months : a.seconds),
                          decimal_number(in_months ? b.months : b.seconds), &ratio))
        return UNBOUND;
    return make_number(runtime, ratio);
}

Term calculate_temporal(Builtin builtin, const Term *operands, Runtime *runtime)
{
    Term a = operands[0];
    Duration duration;
    if (builtin == FN_PLUS || builtin == FN_NEGATE) {
        if (!term_duration(a, &duration))
            return UNBOUND;
        return make_duration(runtime, builtin == FN_PLUS ? duration : negated(duration),
                             term_type(a));
    }
    Term b = operands[1];
    bool by_duration = datatype_is_duration(term_type(b));
    switch (builtin) {
    case FN_ADD:
        return add_duration(by_duration ? a : b, by_duration ? b : a, false, runtime);
    case FN_SUBTRACT:
        return by_duration ? add_duration(a, b, true, runtime) : moment_difference(a, b, runtime);
    case FN_MULTIPLY:
        return scale_duration('*', by_duration ? b : a, by_duration ? a : b, runtime);
    default:
        return by_duration ? duration_ratio(a, b, runtime) : scale_duration('/', a, b, runtime);
    }
}
