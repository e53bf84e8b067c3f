/* What the families of functions share. Each takes bound arguments, as function_call() does. */
#ifndef EVAL_FUNCTIONS_FAMILY_H
#define EVAL_FUNCTIONS_FAMILY_H

#include "eval/functions/function.h"

Term call_on_terms(const Code *call, const Term *arguments, Runtime *runtime);
Term call_on_strings(const Code *call, const Term *arguments, Runtime *runtime);
Term call_regex(const Code *call, const Term *arguments, Runtime *runtime);
Term call_on_numbers(Builtin builtin, const Term *arguments, Runtime *runtime);
Term call_math(Builtin builtin, const Term *arguments);
Term call_on_moment(Builtin builtin, Term argument, Runtime *runtime);
Term call_digest(Builtin builtin, Term argument, Runtime *runtime);
Term call_cast(Datatype type, Term argument, Runtime *runtime);
Term call_custom(const Code *call, const Term *arguments, Runtime *runtime);

/* As calculate_terms(), where an operand is not a number. */
Term calculate_temporal(Builtin builtin, const Term *operands, Runtime *runtime);

/* XPath's fn:round: a half goes up. */
double round_half_up(double value);

/* The part of a moment that `type` keeps. */
Moment moment_as(Moment moment, Datatype type);

/* What the standard calls a simple literal, and a string literal. */
static inline bool is_simple(Term term)
{
    return term_type(term) == TYPE_STRING;
}

static inline bool is_string(Term term)
{
    return is_simple(term) || term_type(term) == TYPE_LANG_STRING;
}

static inline Term make_number(Runtime *runtime, Number number)
{
    return runtime_made(runtime, intern_number(runtime->dictionary, number));
}

static inline Term make_typed(Runtime *runtime, Text text, Datatype type)
{
    return runtime_made(runtime, intern_typed(runtime->dictionary, text, type));
}

/* A string in the language of `model`; a simple one if that has none, or is UNBOUND. */
Term make_string(Runtime *runtime, Text text, Term model);

/* The scratch buffer, emptied, and the string that has been built in it since. */
Buffer *start_string(Runtime *runtime);
Term finish_string(Runtime *runtime, Term model);

void put_hex(Buffer *out, const uint8_t *bytes, size_t count);

#endif
