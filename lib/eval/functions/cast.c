/* Casts (SPARQL 1.1, 17.5), to every type that datatype.h knows. Results are in canonical form. */
#include "eval/functions/family.h"

/* The value of a cast's argument. A string is read as the type that it is cast to. */
typedef struct {
    Datatype type;
    TermValue value;
} Value;

static bool parse_value(Text text, Datatype type, TermValue *value)
{
    if (datatype_is_numeric(type))
        return number_parse(text, type, &value->number);
    if (datatype_is_moment(type))
        return moment_parse(text, type, &value->moment);
    if (datatype_is_duration(type))
        return xsd_duration_parse(text, type, &value->duration);
    value->boolean = text_equal(text, TEXT("true")) || text_equal(text, TEXT("1"));
    return value->boolean || text_equal(text, TEXT("false")) || text_equal(text, TEXT("0"));
}

static bool read_value(Term term, Datatype target, Value *source)
{
    TermValue *value = &source->value;
    source->type = is_simple(term) ? target : term_type(term);
    if (is_simple(term))
        return parse_value(text_trim(term_string(term)), target, value);
    return term_number(term, &value->number) || term_boolean(term, &value->boolean) ||
           term_moment(term, &value->moment) || term_duration(term, &value->duration);
}

static Term to_string(const Value *source, Runtime *runtime)
{
    char text[TEMPORAL_TEXT_SIZE];
    size_t length = 0;
    if (datatype_is_numeric(source->type))
        length = number_write(text, source->value.number);
    else if (datatype_is_moment(source->type))
        length = moment_write(text, source->value.moment, source->type);
    else if (datatype_is_duration(source->type))
        length = xsd_duration_write(text, source->value.duration, source->type);
    else
        return make_string(runtime, source->value.boolean ? TEXT("true") : TEXT("false"), UNBOUND);
    return make_string(runtime, (Text){text, length}, UNBOUND);
}

static Term from_number(Number number, Datatype type, Runtime *runtime)
{
    if (type == TYPE_BOOLEAN)
        return boolean_term(number_is_exact(number) ? number.exact != 0
                                                    : number.real < 0 || number.real > 0);
    bool is_derived = type > TYPE_DOUBLE;
    if (!datatype_is_numeric(type) ||
        !number_cast(number, is_derived ? TYPE_INTEGER : type, &number))
        return UNBOUND;
    if (!is_derived)
        return make_number(runtime, number);
    char digits[NUMBER_TEXT_SIZE];
    Text text = {digits, number_write(digits, number)};
    return number_parse(text, type, &number) ? make_typed(runtime, text, type) : UNBOUND;
}

static Term from_moment(Moment moment, Datatype from, Datatype type, Runtime *runtime)
{
    if (!datatype_is_moment(type) || (from == TYPE_TIME && type != TYPE_TIME) ||
        (from == TYPE_DATE && type == TYPE_TIME) ||
        (type == TYPE_DATE_TIME_STAMP && !moment.has_zone))
        return UNBOUND;
    return runtime_made(runtime, intern_moment(runtime->dictionary, moment_as(moment, type), type));
}

static Term from_duration(Duration duration, Datatype type, Runtime *runtime)
{
    if (!datatype_is_duration(type))
        return UNBOUND;
    duration.months = type == TYPE_DAY_TIME_DURATION ? 0 : duration.months;
    duration.seconds = type == TYPE_YEAR_MONTH_DURATION ? 0 : duration.seconds;
    return runtime_made(runtime, intern_duration(runtime->dictionary, duration, type));
}

Term call_cast(Datatype type, Term argument, Runtime *runtime)
{
    if (type == TYPE_STRING && term_kind(argument) == WEIR_BLANK)
        return UNBOUND;
    /* What has no value to write keeps its text, as in STR(). */
    if (type == TYPE_STRING && term_type(argument) <= TYPE_LANG_STRING)
        return make_string(runtime, term_string(argument), UNBOUND);
    Value source;
    if (!read_value(argument, type, &source))
        return UNBOUND;
    if (type == TYPE_STRING)
        return to_string(&source, runtime);
    if (datatype_is_moment(source.type))
        return from_moment(source.value.moment, source.type, type, runtime);
    if (datatype_is_duration(source.type))
        return from_duration(source.value.duration, type, runtime);
    bool is_boolean = source.type == TYPE_BOOLEAN;
    return from_number(is_boolean ? integer_number(source.value.boolean) : source.value.number,
                       type, runtime);
}
