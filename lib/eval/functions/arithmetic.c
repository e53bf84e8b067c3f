/* + - * / and the signs. */
#include "eval/functions/family.h"

Term calculate_terms(Builtin builtin, const Term *operands, Runtime *runtime)
{
    Number a;
    Number b;
    bool is_sign = builtin == FN_PLUS || builtin == FN_NEGATE;
    if (!term_number(operands[0], &a) || (!is_sign && !term_number(operands[1], &b)))
        return calculate_temporal(builtin, operands, runtime);
    if (builtin == FN_NEGATE && number_is_exact(a))
        a.exact = -a.exact;
    else if (builtin == FN_NEGATE)
        a.real = -a.real;
    else if (!is_sign && !number_calculate(builtin_signature(builtin)->spelling[0], a, b, &a))
        return UNBOUND;
    return make_number(runtime, a);
}
