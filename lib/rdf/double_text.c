#include "rdf/double_text.h"

#include "base/hash.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A double holds these, and any integer of DBL_DIG digits, exactly. One division or multiplication
 * of two such values is therefore correctly rounded. */
static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* No more digits than this can decide which way a double rounds. */
enum {
    DECIDING_DIGITS = 770
};

/* The text has no decimal point, so the locale has no say in it. */
static double scale_digits(char *digits, size_t count, int64_t exponent, bool single)
{
    digits[count++] = 'e';
    digits[count + text_write_integer(digits + count, exponent)] = '\0';
    return single ? (double)strtof(digits, NULL) : strtod(digits, NULL);
}

static ShortestDigits without_zeros(ShortestDigits number)
{
    for (; number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    return number;
}

static ShortestDigits shortest_by_search(double value, bool single)
{
    for (int precision = 0;; precision++) {
        char text[48];
        (void)snprintf(text, sizeof text, "%.*e", precision, value);
        ShortestDigits found = {0, 0};
        const char *at = text;
        for (; *at != 'e'; at++)
            if (is_digit(*at))
                found.digits = found.digits * 10 + (uint64_t)(*at - '0');
        found.exponent = (int)strtol(at + 1, NULL, 10) - precision;
        size_t count = text_write_unsigned(text, found.digits);
        if (precision == DBL_DECIMAL_DIG - 1 ||
            scale_digits(text, count, found.exponent, single) == value)
            return without_zeros(found);
    }
}

static uint64_t power_of_ten(int exponent)
{
    return (uint64_t)(int64_t)POWERS_OF_TEN[exponent]; /* a signed conversion is one instruction */
}

/* The numbers above `below`, up to `high`, all read back as the value. */
typedef struct {
    uint64_t below;
    uint64_t high;
    uint64_t unit;
    ShortestDigits found;
} Interval;

/* Drops `count` digits, if a number with that many zeros at its end lies in the interval. */
static inline void drop_digits(Interval *interval, int count, uint64_t power)
{
    if (interval->high / power == interval->below / power)
        return;
    *interval = (Interval){interval->below / power,
                           interval->high / power,
                           interval->unit * power,
                           {interval->found.digits / power, interval->found.exponent + count}};
}

/* For values from 2^-14 to 2^52, 128 bits hold the value and its two rounding boundaries, scaled to
 * 17 or 18 digits, exactly. Digits then go for as long as a number lies between the boundaries. */
static ShortestDigits shortest_in_128_bits(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    int binary_exponent = (int)(bits >> 52) - 1023;
    uint64_t fraction = bits & (((uint64_t)1 << 52) - 1);
    uint64_t quarters = (fraction | (uint64_t)1 << 52) << 2;
    int shift = 54 - binary_exponent;
    int places = 16 - ((binary_exponent * 1233 + 5 * 4096) / 4096 - 5); /* 1233/4096: log10(2) */

    UInt128 scale = (UInt128)power_of_ten(MIN(places, 18)) * power_of_ten(MAX(places - 18, 0));
    UInt128 exact = quarters * scale;
    unsigned excluded = (unsigned)(fraction & 1); /* a boundary rounds to the even neighbour */
    uint64_t high = (uint64_t)((exact + 2 * scale - excluded) >> shift);
    uint64_t below = (uint64_t)((exact - (fraction ? 2 : 1) * scale - 1 + excluded) >> shift);

    Interval interval = {below, high, 1, {(uint64_t)(exact >> shift), -places}};
    drop_digits(&interval, 16, 10000000000000000);
    drop_digits(&interval, 8, 100000000);
    drop_digits(&interval, 4, 10000);
    drop_digits(&interval, 2, 100);
    drop_digits(&interval, 1, 10);

    ShortestDigits found = interval.found;
    UInt128 twice_rest = 2 * (exact - ((UInt128)(found.digits * interval.unit) << shift));
    UInt128 whole = (UInt128)interval.unit << shift;
    found.digits += twice_rest > whole || (twice_rest == whole && (found.digits & 1));
    found.digits = MIN(MAX(found.digits, interval.below + 1), interval.high);
    return found;
}

ShortestDigits double_shortest(double value, bool single)
{
    if (single || value < 0x1p-14 || value >= 0x1p52)
        return shortest_by_search(value, single);
    return shortest_in_128_bits(value);
}

static char *put_text(char *out, Text text)
{
    memcpy(out, text.bytes, text.length);
    return out + text.length;
}

/* `point` is how many of the digits stand before the decimal point. */
static char *put_digits(char *out, Text digits, int point)
{
    if (point < -5 || point > 6) {
        *out++ = digits.bytes[0];
        *out++ = '.';
        out = put_text(out, digits.length > 1 ? text_from(digits, 1) : TEXT("0"));
        *out++ = 'E';
        return out + text_write_integer(out, point - 1);
    }
    if (point <= 0)
        return put_text(put_text(out, (Text){"0.00000", (size_t)(2 - point)}), digits);
    size_t whole = (size_t)point;
    if (digits.length <= whole)
        return put_text(put_text(out, digits), (Text){"00000", whole - digits.length});
    out = put_text(out, (Text){digits.bytes, whole});
    *out++ = '.';
    return put_text(out, text_from(digits, whole));
}

size_t double_write(char out[DOUBLE_TEXT_SIZE], double value, bool single)
{
    if (isnan(value))
        return (size_t)(put_text(out, TEXT("NaN")) - out);
    char *end = out;
    if (signbit(value))
        *end++ = '-';
    if (isinf(value) || value == 0)
        return (size_t)(put_text(end, value == 0 ? TEXT("0") : TEXT("INF")) - out);

    ShortestDigits shortest = double_shortest(fabs(value), single);
    char digits[20];
    size_t count = text_write_unsigned(digits, shortest.digits);
    return (size_t)(put_digits(end, (Text){digits, count}, (int)count + shortest.exponent) - out);
}

static bool take_sign(Text *text)
{
    bool negative = text->length && text->bytes[0] == '-';
    *text = text_from(*text, negative || (text->length && text->bytes[0] == '+'));
    return negative;
}

static bool parse_exponent(Text text, int64_t *exponent)
{
    bool negative = take_sign(&text);
    int64_t size = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!is_digit(text.bytes[i]))
            return false;
        size = MIN(size * 10 + (text.bytes[i] - '0'), INT32_MAX);
    }
    *exponent += negative ? -size : size;
    return text.length > 0;
}

static bool parse_magnitude(Text text, bool single, double *value)
{
    char digits[DECIDING_DIGITS + 32];
    size_t count = 0;
    uint64_t small = 0;
    int64_t exponent = 0;
    bool any = false;
    bool in_fraction = false;
    for (; text.length && to_lower(text.bytes[0]) != 'e'; text = text_from(text, 1)) {
        char c = text.bytes[0];
        if (c == '.' && !in_fraction) {
            in_fraction = true;
            continue;
        }
        if (!is_digit(c))
            return false;
        any = true;
        exponent += (count == DECIDING_DIGITS) - in_fraction;
        small = small * 10 + (uint64_t)(c - '0');
        if (count == DECIDING_DIGITS && c != '0')
            digits[count - 1] = '1'; /* all that matters is that something follows */
        else if (count < DECIDING_DIGITS && (count || c != '0'))
            digits[count++] = c;
    }
    if (!any || (text.length && !parse_exponent(text_from(text, 1), &exponent)))
        return false;

    if (count == 0)
        *value = 0;
    else if (single || count > DBL_DIG || llabs(exponent) >= (int64_t)COUNT_OF(POWERS_OF_TEN))
        *value = scale_digits(digits, count, exponent, single);
    else if (exponent < 0)
        *value = (double)small / POWERS_OF_TEN[-exponent];
    else
        *value = (double)small * POWERS_OF_TEN[exponent];
    return true;
}

bool double_parse(Text text, bool single, double *value)
{
    if (text_equal(text, TEXT("NaN"))) {
        *value = NAN;
        return true;
    }
    bool negative = take_sign(&text);
    if (text_equal(text, TEXT("INF")))
        *value = INFINITY;
    else if (!parse_magnitude(text, single, value))
        return false;
    *value = negative ? -*value : *value;
    return true;
}

/* Up to DBL_DIG digits always come back, so for these only the spelling is in question. */
static bool parse_short_canonical(Text text, double *value)
{
    Text plain = text_from(text, text.length && text.bytes[0] == '-');
    uint64_t digits = 0;
    size_t point = plain.length;
    for (size_t i = 0; i < plain.length; i++) {
        if (is_digit(plain.bytes[i]))
            digits = digits * 10 + (uint64_t)(plain.bytes[i] - '0');
        else if (plain.bytes[i] == '.' && point == plain.length)
            point = i;
        else
            return false;
    }
    size_t places = plain.length - MIN(point + 1, plain.length);
    double size = (double)digits / POWERS_OF_TEN[places];
    *value = plain.length < text.length ? -size : size;
    return point >= 1 && point <= 6 && (plain.bytes[0] != '0' || point == 1) &&
           (point == plain.length || (places && digits % 10 && size >= 1e-6));
}

bool double_parse_canonical(Text text, double *value)
{
    if (text.length <= DBL_DIG && parse_short_canonical(text, value))
        return true;
    char written[DOUBLE_TEXT_SIZE];
    return text.length < DOUBLE_TEXT_SIZE && double_parse(text, false, value) &&
           text_equal(text, (Text){written, double_write(written, *value, false)});
}
