/* SPARQL's operators and functions on terms. UNBOUND stands for an error. */
#ifndef EVAL_FUNCTIONS_FUNCTION_H
#define EVAL_FUNCTIONS_FUNCTION_H

#include "eval/expression.h"

/* `builtin` is from FN_EQUAL to FN_GREATER_OR_EQUAL. */
Term compare_terms(Builtin builtin, Term a, Term b);

/* `builtin` is from FN_ADD to FN_NEGATE, and `operands` are bound. */
Term calculate_terms(Builtin builtin, const Term *operands, Runtime *runtime);

/* Any other call whose arguments are all bound. Given the same arguments it must give the same
 * term, for that is how a row is retracted, unless function_draws() says otherwise. */
Term function_call(const Code *call, const Term *arguments, Runtime *runtime);

/* True for a call whose value must be stored with its row. */
static inline bool function_draws(Builtin builtin, size_t argument_count)
{
    return builtin == FN_RAND || builtin == FN_UUID || builtin == FN_STRUUID ||
           builtin == FN_CUSTOM || (builtin == FN_BNODE && argument_count == 0);
}

/* Says in `problem` what is wrong with a regular expression, if anything. `pattern` is a simple
 * literal, and `flags` is one or UNBOUND. It fails only for lack of memory. */
WeirStatus regex_check(Memory *memory, Dictionary *dictionary, Term pattern, Term flags,
                       Error *problem);

void function_cache_free(FunctionCache *cache);

#endif
