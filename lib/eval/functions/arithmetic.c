/* + - * / and the signs. */
#include "eval/functions/function.h"

Term calculate_terms(Builtin builtin, const Term *operands, Runtime *runtime)
{
    Number a;
    Number b;
    if (!term_number(operands[0], &a))
        return UNBOUND;
    if (builtin == FN_NEGATE && number_is_exact(a))
        a.exact = -a.exact;
    else if (builtin == FN_NEGATE)
        a.real = -a.real;
    else if (builtin != FN_PLUS &&
             !(term_number(operands[1], &b) &&
               number_calculate(builtin_signature(builtin)->spelling[0], a, b, &a)))
        return UNBOUND;
    return runtime_made(runtime, intern_number(runtime->dictionary, a));
}
