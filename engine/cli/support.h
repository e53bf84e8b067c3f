/* Memory, text and the clock. The command's own needs are small, so it ends where they fail. */
#ifndef CLI_SUPPORT_H
#define CLI_SUPPORT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIB ((size_t)1 << 20)
#define DIGITS "0123456789"

/* Strings that the list owns. */
typedef struct {
    char **items;
    size_t count;
} Strings;

_Noreturn void out_of_memory(void);

/* Returns `block`, unless it is NULL. */
void *need(void *block);
void *new_zeroed(size_t count, size_t size);

/* These return text that the caller frees. */
__attribute__((format(printf, 1, 2))) char *text_format(const char *format, ...);
char *text_copy(const char *text);
char *escape_controls(const char *text);

/* What follows `prefix` in `text`, or NULL if it starts otherwise. */
const char *after_prefix(const char *text, const char *prefix);

/* The place of `word` among words that '|' divides, in any letter case; or -1. */
int find_word(const char *words, const char *word);

/* Takes `text` over. */
void strings_add(Strings *strings, char *text);
bool strings_have(const Strings *strings, const char *text);
void strings_free(Strings *strings);

/* "<a>, <b>", which the caller frees. */
char *strings_as_iris(const Strings *strings);

/* Milliseconds: on a clock that never steps, and since 1970. */
int64_t steady_ms(void);
int64_t wall_ms(void);

/* The most memory that the process has held, and what the machine or its container has. */
size_t peak_memory_bytes(void);
size_t machine_memory_bytes(void);

#endif
