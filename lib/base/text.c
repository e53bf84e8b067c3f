#include "base/text.h"

#include <stdio.h>
#include <unistr.h>

int hex_value(int c)
{
    if (is_digit(c))
        return c - '0';
    c |= 0x20;
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

bool text_equal_ignoring_case(Text a, Text b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (to_lower(a.bytes[i]) != to_lower(b.bytes[i]))
            return false;
    return true;
}

int text_compare(Text a, Text b)
{
    size_t shared = MIN(a.length, b.length);
    int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order ? COMPARE(order, 0) : COMPARE(a.length, b.length);
}

Text text_trim(Text text)
{
    while (text.length && is_space(text.bytes[0]))
        text = text_from(text, 1);
    while (text.length && is_space(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

size_t text_shown_length(Text text)
{
    return text_valid_length((Text){text.bytes, MIN(text.length, 200)});
}

size_t text_valid_length(Text text)
{
    if (text_is_ascii(text))
        return text.length;
    const uint8_t *bad = u8_check((const uint8_t *)text.bytes, text.length);
    return bad ? (size_t)((const char *)bad - text.bytes) : text.length;
}

size_t text_write_unsigned(char *out, uint64_t value)
{
#define TEN(tens)                                                                                  \
    tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
    static const char pairs[] =
        TEN("0") TEN("1") TEN("2") TEN("3") TEN("4") TEN("5") TEN("6") TEN("7") TEN("8") TEN("9");
#undef TEN
    size_t count = 1;
    for (uint64_t bound = 10; count < 20 && value >= bound; bound *= 10)
        count++;
    char *at = out + count;
    for (; value >= 10; value /= 100)
        memcpy(at -= 2, pairs + value % 100 * 2, 2);
    if (at > out)
        *out = (char)('0' + value);
    return count;
}

size_t text_write_integer(char *out, int64_t value)
{
    if (value >= 0)
        return text_write_unsigned(out, (uint64_t)value);
    out[0] = '-';
    return 1 + text_write_unsigned(out + 1, -(uint64_t)value);
}

bool buffer_grow(Buffer *buffer, size_t more)
{
    size_t needed = MAX(buffer->length + more + 1, 64);
    if (!buffer->failed)
        buffer->failed =
            memory_grow(buffer->memory, &buffer->bytes, &buffer->capacity, needed, 1) != WEIR_OK;
    return !buffer->failed;
}

void buffer_free(Buffer *buffer)
{
    memory_free(buffer->bytes);
    *buffer = (Buffer){.memory = buffer->memory};
}

void buffer_put_code_point(Buffer *buffer, uint32_t code_point)
{
    uint8_t bytes[6];
    int length = u8_uctomb(bytes, code_point, sizeof bytes);
    buffer_append(buffer, length > 0 ? (Text){(char *)bytes, (size_t)length} : TEXT("\uFFFD"));
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *end = length > 0 ? buffer_reserve(buffer, (size_t)length) : NULL;
    if (!end)
        return;
    va_start(arguments, format);
    buffer->length += (size_t)vsnprintf(end, (size_t)length + 1, format, arguments);
    va_end(arguments);
}

Text buffer_text(Buffer *buffer)
{
    if (!buffer->bytes)
        return TEXT("");
    buffer->bytes[buffer->length] = '\0';
    return (Text){buffer->bytes, buffer->length};
}
