/* Functions on numbers (SPARQL 1.1, 17.4.4), and XPath's math: functions, which give doubles. */
#include "eval/functions/family.h"

#include <math.h>

/* floor(value + 0.5) would round twice. */
double round_half_up(double value)
{
    double below = floor(value);
    return copysign(value - below >= 0.5 ? below + 1 : below, value);
}

static double round_real(Builtin builtin, double value)
{
    if (builtin == FN_ROUND)
        return round_half_up(value);
    return builtin == FN_CEIL ? ceil(value) : floor(value);
}

static bool round_decimal(Builtin builtin, Number *number)
{
    Int128 whole = number->exact / DECIMAL_ONE;
    Int128 fraction = number->exact % DECIMAL_ONE;
    if (fraction < 0) {
        whole--;
        fraction += DECIMAL_ONE;
    }
    if (builtin != FN_FLOOR)
        whole += builtin == FN_CEIL ? fraction > 0 : fraction >= DECIMAL_ONE / 2;
    return number_cast(integer_number(whole), TYPE_DECIMAL, number);
}

Term call_on_numbers(Builtin builtin, const Term *arguments, Runtime *runtime)
{
    if (builtin == FN_RAND)
        return double_term((double)(runtime_draw(runtime) >> 11) * 0x1p-53);
    Number number;
    if (!term_number(arguments[0], &number))
        return UNBOUND;
    if (!number_is_exact(number))
        number.real = builtin == FN_ABS ? fabs(number.real) : round_real(builtin, number.real);
    else if (builtin == FN_ABS)
        number.exact = MAX(number.exact, -number.exact);
    else if (number.type == TYPE_DECIMAL && !round_decimal(builtin, &number))
        return UNBOUND;
    return make_number(runtime, number);
}

/* The C library's exp10() may miss the exact powers. */
static double power_of_ten(double exponent)
{
    return pow(10, exponent);
}

Term call_math(Builtin builtin, const Term *arguments)
{
    static double (*const unary[])(double) = {
        [FN_EXP] = exp,   [FN_EXP10] = power_of_ten,
        [FN_LOG] = log,   [FN_LOG10] = log10,
        [FN_SQRT] = sqrt, [FN_SIN] = sin,
        [FN_COS] = cos,   [FN_TAN] = tan,
        [FN_ASIN] = asin, [FN_ACOS] = acos,
        [FN_ATAN] = atan,
    };
    double x = 0;
    double y = 0;
    if (builtin == FN_PI)
        return double_term(M_PI);
    if (!term_nearest_double(arguments[0], &x))
        return UNBOUND;
    if (builtin != FN_POW && builtin != FN_ATAN2)
        return double_term(unary[builtin](x));
    if (!term_nearest_double(arguments[1], &y))
        return UNBOUND;
    return double_term(builtin == FN_POW ? pow(x, y) : atan2(x, y));
}
