#include "common.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistr.h>

void *allocated(void *block)
{
    if (!block) {
        (void)fputs("weir: out of memory: lower --max-memory or --max-history\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return block;
}

void *list_make_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    *capacity = GREATER(8, 2 * count);
    return allocated(reallocarray(items, *capacity, item_size));
}

void bytes_reserve(Bytes *bytes, size_t more)
{
    if (bytes->data && bytes->length + more < bytes->capacity)
        return;
    bytes->capacity = GREATER(bytes->length + more + 1, 2 * bytes->capacity);
    bytes->data = allocated(realloc(bytes->data, bytes->capacity));
    bytes->data[bytes->length] = '\0';
}

void bytes_add(Bytes *bytes, const void *data, size_t length)
{
    bytes_reserve(bytes, length);
    if (length)
        memcpy(bytes->data + bytes->length, data, length);
    bytes->length += length;
    bytes->data[bytes->length] = '\0';
}

void bytes_add_string(Bytes *bytes, const char *string)
{
    bytes_add(bytes, string, strlen(string));
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format, va_list list)
{
    char *string = NULL;
    return allocated(vasprintf(&string, format, list) < 0 ? NULL : string);
}

void bytes_printf(Bytes *bytes, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    char *string = format_list(format, list);
    va_end(list);
    bytes_add_string(bytes, string);
    free(string);
}

void bytes_drop_front(Bytes *bytes, size_t length)
{
    if (!length)
        return;
    bytes->length -= length;
    memmove(bytes->data, bytes->data + length, bytes->length + 1);
}

void bytes_free(Bytes *bytes)
{
    free(bytes->data);
    *bytes = (Bytes){0};
}

const char *bytes_string(const Bytes *bytes)
{
    return bytes->data ? bytes->data : "";
}

WeirStatus bytes_write(void *bytes, const char *data, size_t length)
{
    bytes_add(bytes, data, length);
    return WEIR_OK;
}

char *string_copy(const char *string)
{
    return string ? allocated(strdup(string)) : NULL;
}

char *string_printf(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    char *string = format_list(format, list);
    va_end(list);
    return string;
}

bool string_is(const char *string, const char *other)
{
    return string && other && strcmp(string, other) == 0;
}

bool string_starts(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_to_count(const char *string, uint64_t *count)
{
    if (!*string || string[strspn(string, "0123456789")])
        return false;
    errno = 0;
    *count = strtoull(string, NULL, 10);
    return errno == 0;
}

bool string_is_iri(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at <= ' ' || strchr("<>\"{}|^`\\", *at))
            return false;
    const char *end = text;
    while (isalnum((unsigned char)*end) || (*end && strchr("+-.", *end)))
        end++;
    return isalpha((unsigned char)*text) && *end == ':';
}

bool string_is_authority(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(".-_:[]", *at))
            return false;
    return *text;
}

size_t utf8_prefix_length(const char *text, size_t length)
{
    const uint8_t *fault = u8_check((const uint8_t *)text, length);
    return fault ? (size_t)(fault - (const uint8_t *)text) : length;
}

static int64_t read_clock_ms(clockid_t clock)
{
    struct timespec now;
    (void)clock_gettime(clock, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

WeirTime wall_clock_ms(void)
{
    return read_clock_ms(CLOCK_REALTIME);
}

int64_t steady_clock_ms(void)
{
    return read_clock_ms(CLOCK_MONOTONIC);
}

void put_member(json_object *object, const char *name, json_object *value)
{
    if (json_object_object_add(object, name, value) != 0)
        allocated(NULL);
}

void put_string(json_object *object, const char *name, const char *string)
{
    put_member(object, name, string ? allocated(json_object_new_string(string)) : NULL);
}

void put_number(json_object *object, const char *name, int64_t number)
{
    put_member(object, name, allocated(json_object_new_int64(number)));
}

void put_time(json_object *object, const char *name, WeirTime time)
{
    char text[WEIR_TIME_TEXT_SIZE] = "end";
    if (time != WEIR_TIME_START && time != WEIR_TIME_END)
        weir_time_format(time, text);
    put_string(object, name, time == WEIR_TIME_START ? NULL : text);
}

json_object *put_array(json_object *object, const char *name)
{
    json_object *array = allocated(json_object_new_array());
    put_member(object, name, array);
    return array;
}

json_object *put_object(json_object *object, const char *name)
{
    json_object *member = allocated(json_object_new_object());
    put_member(object, name, member);
    return member;
}

void push_item(json_object *array, json_object *item)
{
    if (json_object_array_add(array, allocated(item)) != 0)
        allocated(NULL);
}

json_object *push_object(json_object *array)
{
    json_object *item = json_object_new_object();
    push_item(array, item);
    return item;
}

json_object *get_member(const json_object *object, const char *name)
{
    return json_object_object_get(object, name);
}

const char *get_string(const json_object *object, const char *name)
{
    return json_object_get_string(get_member(object, name));
}

int64_t get_number(const json_object *object, const char *name)
{
    return json_object_get_int64(get_member(object, name));
}

void bytes_take_json(Bytes *bytes, json_object *value)
{
    size_t length = 0;
    const char *text =
        json_object_to_json_string_length(value, JSON_C_TO_STRING_NOSLASHESCAPE, &length);
    bytes_add(bytes, allocated((void *)text), length);
    json_object_put(value);
}
