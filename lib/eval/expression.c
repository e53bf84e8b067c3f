#include "eval/expression.h"

#include "eval/functions/function.h"

#include <math.h>

Term effective_boolean_value(Term term)
{
    if (term == TERM_TRUE || term == TERM_FALSE)
        return term;
    Datatype type = term_type(term);
    bool truth = false;
    Number number;
    if (type == TYPE_STRING || type == TYPE_LANG_STRING)
        return boolean_term(term_string(term).length > 0);
    if (type == TYPE_BOOLEAN)
        return boolean_term(term_boolean(term, &truth) && truth);
    if (!datatype_is_numeric(type))
        return UNBOUND;
    if (!term_number(term, &number))
        return TERM_FALSE;
    return boolean_term(number_is_exact(number) ? number.exact != 0
                                                : number.real != 0 && !isnan(number.real));
}

static inline Term argument(const Code *code, size_t index, const Term *row, Runtime *runtime)
{
    const Code *operand = &code->arguments[index];
    if (operand->kind == EXPR_CALL)
        return code_evaluate(operand, row, runtime);
    return operand->kind == EXPR_VAR ? row_cell(row, operand->column) : operand->term;
}

static Term negation(Term truth)
{
    return truth ? boolean_term(truth == TERM_FALSE) : UNBOUND;
}

/* || and &&: one `deciding` value wins over any error. */
static Term evaluate_logic(const Code *code, Term deciding, const Term *row, Runtime *runtime)
{
    Term result = negation(deciding);
    for (size_t i = 0; i < code->argument_count; i++) {
        Term truth = effective_boolean_value(argument(code, i, row, runtime));
        if (truth == deciding)
            return deciding;
        result = truth ? result : UNBOUND;
    }
    return result;
}

static Term evaluate_in(const Code *code, const Term *row, Runtime *runtime)
{
    Term sought = argument(code, 0, row, runtime);
    Term result = TERM_FALSE;
    for (size_t i = 1; i < code->argument_count; i++) {
        Term equal = compare_terms(FN_EQUAL, sought, argument(code, i, row, runtime));
        if (equal == TERM_TRUE)
            return TERM_TRUE;
        result = equal ? result : UNBOUND;
    }
    return result;
}

static Term evaluate_if(const Code *code, const Term *row, Runtime *runtime)
{
    Term truth = effective_boolean_value(argument(code, 0, row, runtime));
    return truth ? argument(code, truth == TERM_TRUE ? 1 : 2, row, runtime) : UNBOUND;
}

static Term evaluate_coalesce(const Code *code, const Term *row, Runtime *runtime)
{
    Term value = UNBOUND;
    for (size_t i = 0; i < code->argument_count && !value; i++)
        value = argument(code, i, row, runtime);
    return value;
}

/* Everything else fails if any argument does. */
static Term evaluate_strict(const Code *code, const Term *row, Runtime *runtime)
{
    Term *values = code->values;
    for (size_t i = 0; i < code->argument_count; i++) {
        values[i] = argument(code, i, row, runtime);
        if (!values[i])
            return UNBOUND;
    }
    if (code->builtin >= FN_EQUAL && code->builtin <= FN_GREATER_OR_EQUAL)
        return compare_terms(code->builtin, values[0], values[1]);
    if (builtin_is_operator(code->builtin))
        return calculate_terms(code->builtin, values, runtime);
    return function_call(code, values, runtime);
}

Term code_evaluate(const Code *code, const Term *row, Runtime *runtime)
{
    if (code->kind != EXPR_CALL)
        return code->kind == EXPR_VAR ? row_cell(row, code->column) : code->term;
    switch (code->builtin) {
    case FN_OR:
        return evaluate_logic(code, TERM_TRUE, row, runtime);
    case FN_AND:
        return evaluate_logic(code, TERM_FALSE, row, runtime);
    case FN_NOT:
        return negation(effective_boolean_value(argument(code, 0, row, runtime)));
    case FN_IN:
        return evaluate_in(code, row, runtime);
    case FN_NOT_IN:
        return negation(evaluate_in(code, row, runtime));
    case FN_BOUND:
        return boolean_term(argument(code, 0, row, runtime) != UNBOUND);
    case FN_IF:
        return evaluate_if(code, row, runtime);
    case FN_COALESCE:
        return evaluate_coalesce(code, row, runtime);
    default:
        return evaluate_strict(code, row, runtime);
    }
}

bool code_holds(const Code *code, const Term *row, Runtime *runtime)
{
    return effective_boolean_value(code_evaluate(code, row, runtime)) == TERM_TRUE;
}
