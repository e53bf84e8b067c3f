#include "eval/functions/function.h"

bool function_is_supported(Builtin builtin, Term iri)
{
    (void)iri;
    return builtin <= FN_IS_NUMERIC;
}

Term function_call(const Code *call, const Term *arguments, Runtime *runtime)
{
    (void)runtime;
    Number number;
    switch (call->builtin) {
    case FN_SAME_TERM:
        return boolean_term(arguments[0] == arguments[1]);
    case FN_IS_IRI:
        return boolean_term(term_kind(arguments[0]) == WEIR_IRI);
    case FN_IS_BLANK:
        return boolean_term(term_kind(arguments[0]) == WEIR_BLANK);
    case FN_IS_LITERAL:
        return boolean_term(term_kind(arguments[0]) == WEIR_LITERAL);
    case FN_IS_NUMERIC:
        return boolean_term(term_number(arguments[0], &number));
    default:
        return UNBOUND;
    }
}

void function_cache_free(FunctionCache *cache)
{
    memory_free(cache);
}
