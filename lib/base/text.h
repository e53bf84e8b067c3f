/* Text that is borrowed, and text that is being built. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/memory.h"

#include <string.h>

/* For the small functions that every term passes through. */
#define HOT static inline __attribute__((always_inline))

/* Bytes that someone else owns. They may hold NULs and need not end in one. */
typedef struct {
    const char *bytes;
    size_t length;
} Text;

#define TEXT(literal) ((Text){literal, sizeof(literal) - 1})

/* The arguments of "%.*s", for a message: at most 200 bytes. */
#define TEXT_SHOWN(text) (int)text_shown_length(text), (text).bytes

static inline Text text_of(const char *string)
{
    return (Text){string, strlen(string)};
}

static inline Text text_from(Text text, size_t start)
{
    return (Text){text.bytes + start, text.length - start};
}

/* Most IRIs have from 16 to 64 bytes. Four blocks of 16, which may overlap, cover any of those with
 * no loop and no call. */
typedef uint64_t TextBlock16 __attribute__((vector_size(16), aligned(1), may_alias));

#define BLOCK_AT(bytes, at) (*(TextBlock16 *)((bytes) + (at)))

HOT bool text_equal(Text a, Text b)
{
    if (a.length != b.length)
        return false;
    size_t last = a.length - 16;
    if (last > 48)
        return a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0;
    TextBlock16 differs = (BLOCK_AT(a.bytes, 0) ^ BLOCK_AT(b.bytes, 0)) |
                          (BLOCK_AT(a.bytes, last) ^ BLOCK_AT(b.bytes, last));
    if (last > 16)
        differs |= (BLOCK_AT(a.bytes, 16) ^ BLOCK_AT(b.bytes, 16)) |
                   (BLOCK_AT(a.bytes, last - 16) ^ BLOCK_AT(b.bytes, last - 16));
    return !(differs[0] | differs[1]);
}

/* Returns the end of the copy. */
HOT char *text_copy_to(char *out, Text text)
{
    size_t last = text.length - 16;
    if (last > 48)
        return text.length ? (char *)memcpy(out, text.bytes, text.length) + text.length : out;
    BLOCK_AT(out, 0) = BLOCK_AT(text.bytes, 0);
    BLOCK_AT(out, last) = BLOCK_AT(text.bytes, last);
    if (last > 16) {
        BLOCK_AT(out, 16) = BLOCK_AT(text.bytes, 16);
        BLOCK_AT(out, last - 16) = BLOCK_AT(text.bytes, last - 16);
    }
    return out + text.length;
}

static inline bool text_starts_with(Text text, Text prefix)
{
    return text.length >= prefix.length && text_equal((Text){text.bytes, prefix.length}, prefix);
}

/* These ignore the locale, as <ctype.h> does not. */
static inline bool is_digit(int c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(int c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_space(int c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

/* 0 to 15, or -1. */
int hex_value(int c);

bool text_equal_ignoring_case(Text a, Text b);
int text_compare(Text a, Text b); /* by code point */
Text text_trim(Text text);
size_t text_shown_length(Text text);

static inline uint64_t text_word_at(Text text, size_t at)
{
    uint64_t word = 0;
    memcpy(&word, text.bytes + at, sizeof word);
    return word;
}

HOT bool text_is_ascii(Text text)
{
    if (text.length < 16) {
        unsigned bits = 0;
        for (size_t at = 0; at < text.length; at++)
            bits |= (uint8_t)text.bytes[at];
        return bits < 0x80;
    }
    TextBlock16 seen = BLOCK_AT(text.bytes, text.length - 16); /* it may overlap the one before */
    for (size_t at = 0; at < text.length - 16; at += 16)
        seen |= BLOCK_AT(text.bytes, at);
    return !((seen[0] | seen[1]) & 0x8080808080808080U);
}

/* How many of the first bytes are well-formed UTF-8. */
size_t text_valid_length(Text text);

/* Writes the decimal digits, at most 20 bytes with the sign and no NUL, and returns how many. */
size_t text_write_integer(char *out, int64_t value);
size_t text_write_unsigned(char *out, uint64_t value);

/* Text under construction. A failure to grow is remembered, and later appends do nothing, so the
 * builder checks once, with buffer_status(). Start one as `Buffer buffer = {.memory = memory}`. */
typedef struct {
    Memory *memory;
    char *bytes;
    size_t length;
    size_t capacity;
    bool failed;
} Buffer;

bool buffer_grow(Buffer *buffer, size_t more);
void buffer_free(Buffer *buffer);

/* Room for `more` bytes and a NUL at the end, or NULL. The caller adds to `length`. */
static inline char *buffer_reserve(Buffer *buffer, size_t more)
{
    if (buffer->capacity - buffer->length <= more && !buffer_grow(buffer, more))
        return NULL;
    return buffer->bytes + buffer->length;
}

static inline void buffer_append(Buffer *buffer, Text text)
{
    char *end = buffer_reserve(buffer, text.length);
    if (end && text.length) {
        memcpy(end, text.bytes, text.length);
        buffer->length += text.length;
    }
}

static inline void buffer_put(Buffer *buffer, char c)
{
    buffer_append(buffer, (Text){&c, 1});
}

static inline void buffer_puts(Buffer *buffer, const char *string)
{
    buffer_append(buffer, text_of(string));
}

static inline void buffer_clear(Buffer *buffer)
{
    buffer->length = 0;
    buffer->failed = false;
}

static inline WeirStatus buffer_status(const Buffer *buffer)
{
    return buffer->failed ? WEIR_NO_MEMORY : WEIR_OK;
}

void buffer_put_code_point(Buffer *buffer, uint32_t code_point);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* The text so far, followed by a NUL. It lives until the next append. */
Text buffer_text(Buffer *buffer);

#endif
