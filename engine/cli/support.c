#include "support.h"

#include "message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

void out_of_memory(void)
{
    (void)fputs("weir: out of memory\n", stderr);
    _exit(EXIT_ERROR);
}

void *need(void *block)
{
    if (!block)
        out_of_memory();
    return block;
}

void *new_zeroed(size_t count, size_t size)
{
    return need(calloc(MAX(count, 1), size));
}

char *text_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return need(length < 0 ? NULL : text);
}

char *text_copy(const char *text)
{
    return need(strdup(text));
}

char *escape_controls(const char *text)
{
    char *escaped = new_zeroed(strlen(text) + 1, sizeof "\\u0000");
    char *out = escaped;
    for (const unsigned char *in = (const unsigned char *)text; *in; in++) {
        bool is_c1 = in[0] == 0xC2 && in[1] >= 0x80 && in[1] < 0xA0;
        in += is_c1;
        if (is_c1 || *in < ' ' || *in == 0x7F)
            out += sprintf(out, "\\u%04X", *in);
        else
            *out++ = (char)*in;
    }
    return escaped;
}

const char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

int find_word(const char *words, const char *word)
{
    for (int place = 0; *words; place++) {
        size_t length = strcspn(words, "|");
        if (length == strlen(word) && strncasecmp(words, word, length) == 0)
            return place;
        words += length + (words[length] == '|');
    }
    return -1;
}

void strings_add(Strings *strings, char *text)
{
    bool is_full = (strings->count & (strings->count - 1)) == 0;
    if (is_full)
        strings->items = need(reallocarray(strings->items, 2 * strings->count + 1, sizeof text));
    strings->items[strings->count++] = text;
}

bool strings_have(const Strings *strings, const char *text)
{
    for (size_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], text) == 0)
            return true;
    return false;
}

void strings_free(Strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (Strings){0};
}

char *strings_as_iris(const Strings *strings)
{
    char *list = text_copy("");
    for (size_t i = 0; i < strings->count; i++) {
        char *longer = text_format("%s%s<%s>", list, i ? ", " : "", strings->items[i]);
        free(list);
        list = longer;
    }
    return list;
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t steady_ms(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t wall_ms(void)
{
    return read_clock(CLOCK_REALTIME);
}

/* The number after `label` on a line of one of the kernel's files, or 0. */
static size_t kernel_number(const char *path, const char *label)
{
    FILE *file = fopen(path, "re");
    char line[128];
    size_t number = 0;
    while (file && !number && fgets(line, sizeof line, file))
        if (after_prefix(line, label))
            number = strtoull(line + strlen(label), NULL, 10);
    if (file)
        (void)fclose(file);
    return number;
}

/* getrusage() would count what the parent held before exec. */
size_t peak_memory_bytes(void)
{
    const char *path = "/proc/self/status";
    size_t kib = kernel_number(path, "VmHWM:");
    return (kib ? kib : kernel_number(path, "VmRSS:")) * 1024;
}

size_t machine_memory_bytes(void)
{
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t container = kernel_number("/sys/fs/cgroup/memory.max", "");
    return container ? MIN(bytes, container) : bytes;
}
