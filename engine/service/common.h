/* Bytes, lists, clocks and JSON for the whole service.
 *
 * What the service itself allocates is bounded by its limits, and the engine has a cap of its own.
 * So when malloc fails here the process ends, and the store brings it back. */
#ifndef WEIR_SERVICE_COMMON_H
#define WEIR_SERVICE_COMMON_H

#include <weir/time.h>

#include <json.h>
#include <stdlib.h>
#include <string.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, (position), (position) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define MIB ((size_t)1 << 20)

#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

#define LIST_ADD(list, ...)                                                                        \
    ((list)->items =                                                                               \
         list_make_room((list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items),   \
     (list)->items[(list)->count++] = (__VA_ARGS__))

#define LIST_DROP(list, index)                                                                     \
    memmove((list)->items + (index), (list)->items + (index) + 1,                                  \
            (--(list)->count - (index)) * sizeof *(list)->items)

__attribute__((returns_nonnull)) void *allocated(void *block);
__attribute__((returns_nonnull)) void *list_make_room(void *items, size_t count, size_t *capacity,
                                                      size_t item_size);

/* Once anything was added, even no bytes, `data` ends in a NUL that `length` leaves out. */
typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} Bytes;

void bytes_reserve(Bytes *bytes, size_t more);
void bytes_add(Bytes *bytes, const void *data, size_t length);
void bytes_add_string(Bytes *bytes, const char *string);
PRINTF_LIKE(2) void bytes_printf(Bytes *bytes, const char *format, ...);
void bytes_drop_front(Bytes *bytes, size_t length);
void bytes_free(Bytes *bytes);
const char *bytes_string(const Bytes *bytes);
WeirStatus bytes_write(void *bytes, const char *data, size_t length); /* a WeirWriteFunc */

char *string_copy(const char *string); /* NULL stays NULL */
PRINTF_LIKE(1) char *string_printf(const char *format, ...);
bool string_is(const char *string, const char *other); /* false if either is NULL */
bool string_starts(const char *string, const char *prefix);
bool string_is_iri(const char *text);       /* an absolute one */
bool string_is_authority(const char *text); /* a host, perhaps with a port */
bool string_to_count(const char *string, uint64_t *count);

/* The length of the longest prefix that is UTF-8. */
size_t utf8_prefix_length(const char *text, size_t length);

WeirTime wall_clock_ms(void);
int64_t steady_clock_ms(void);

/* A NULL string is written as null. A time is ISO 8601, "end", or null before the start. */
void put_member(json_object *object, const char *name, json_object *value);
void put_string(json_object *object, const char *name, const char *string);
void put_number(json_object *object, const char *name, int64_t number);
void put_time(json_object *object, const char *name, WeirTime time);
json_object *put_array(json_object *object, const char *name);
json_object *put_object(json_object *object, const char *name);
void push_item(json_object *array, json_object *item);
json_object *push_object(json_object *array);
json_object *get_member(const json_object *object, const char *name);
const char *get_string(const json_object *object, const char *name);
int64_t get_number(const json_object *object, const char *name);

/* Writes `value` on one line, and releases it. */
void bytes_take_json(Bytes *bytes, json_object *value);

#endif
