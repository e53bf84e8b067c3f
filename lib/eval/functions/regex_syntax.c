#include "eval/functions/regex_syntax.h"

#include <unictype.h>

typedef struct {
    uint32_t first;
    uint32_t last;
} Range;

/* XML 1.0's NameStartChar and NameChar, which \i and \c stand for. */
// clang-format off
static const Range NAME_START[] = {
    {':', ':'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}, {0xC0, 0xD6}, {0xD8, 0xF6}, {0xF8, 0x2FF},
    {0x370, 0x37D}, {0x37F, 0x1FFF}, {0x200C, 0x200D}, {0x2070, 0x218F}, {0x2C00, 0x2FEF},
    {0x3001, 0xD7FF}, {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD}, {0x10000, 0xEFFFF}};
static const Range NAME[] = {
    {'-', '.'}, {'0', ':'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}, {0xB7, 0xB7}, {0xC0, 0xD6},
    {0xD8, 0xF6}, {0xF8, 0x37D}, {0x37F, 0x1FFF}, {0x200C, 0x200D}, {0x203F, 0x2040},
    {0x2070, 0x218F}, {0x2C00, 0x2FEF}, {0x3001, 0xD7FF}, {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD},
    {0x10000, 0xEFFFF}};
// clang-format on

typedef struct {
    Buffer *out;
    Text rest;
    size_t class_depth;
} Translator;

bool regex_flags_parse(Text text, RegexFlags *flags)
{
    static const char letters[] = {'s', 'm', 'i', 'x', 'q'};
    *flags = (RegexFlags){0};
    bool *meanings[] = {&flags->dot_all, &flags->multi_line, &flags->ignore_case,
                        &flags->ignore_spaces, &flags->literal};
    for (size_t i = 0; i < text.length; i++) {
        const char *letter = memchr(letters, text.bytes[i], sizeof letters);
        if (!letter)
            return false;
        *meanings[letter - letters] = true;
    }
    return true;
}

static bool skip(Translator *translator, Text expected)
{
    bool found = text_starts_with(translator->rest, expected);
    translator->rest = text_from(translator->rest, found ? expected.length : 0);
    return found;
}

static void copy(Translator *translator, size_t length)
{
    length = MIN(length, translator->rest.length);
    buffer_append(translator->out, (Text){translator->rest.bytes, length});
    translator->rest = text_from(translator->rest, length);
}

/* PCRE2 lets no range start or end on a surrogate. */
static void put_range(Buffer *out, uint32_t first, uint32_t last)
{
    first = first >= 0xD800 && first <= 0xDFFF ? 0xE000 : first;
    last = last >= 0xD800 && last <= 0xDFFF ? 0xD7FF : last;
    if (first <= last)
        buffer_printf(out, "\\x{%X}-\\x{%X}", first, last);
}

static void put_set(Translator *translator, const Range *ranges, size_t count, bool complement)
{
    buffer_puts(translator->out, translator->class_depth ? "" : "[");
    uint32_t gap = 0;
    for (size_t i = 0; i < count; gap = ranges[i++].last + 1) {
        if (!complement)
            put_range(translator->out, ranges[i].first, ranges[i].last);
        else if (ranges[i].first)
            put_range(translator->out, gap, ranges[i].first - 1);
    }
    if (complement)
        put_range(translator->out, gap, 0x10FFFF);
    buffer_puts(translator->out, translator->class_depth ? "" : "]");
}

/* Whether `text` goes on with the block's name, less its spaces, and a '}'. Then its length. */
static size_t block_name_length(Text text, const char *name)
{
    size_t length = 0;
    for (; *name; name++)
        if (*name != ' ' && (length == text.length || text.bytes[length++] != *name))
            return 0;
    return length < text.length && text.bytes[length] == '}' ? length + 1 : 0;
}

/* \p{IsBasicLatin} and its kin. */
static bool translate_block(Translator *translator)
{
    bool complement = text_starts_with(translator->rest, TEXT("\\P{Is"));
    if (!complement && !text_starts_with(translator->rest, TEXT("\\p{Is")))
        return false;
    Text name = text_from(translator->rest, strlen("\\p{Is"));
    const uc_block_t *blocks = NULL;
    size_t count = 0;
    uc_all_blocks(&blocks, &count);
    for (size_t i = 0; i < count; i++) {
        size_t length = block_name_length(name, blocks[i].name);
        if (length) {
            put_set(translator, &(Range){blocks[i].start, blocks[i].end}, 1, complement);
            translator->rest = text_from(name, length);
            return true;
        }
    }
    return false;
}

static void translate_escape(Translator *translator)
{
    int letter = translator->rest.length > 1 ? translator->rest.bytes[1] : 0;
    if (letter == 'i' || letter == 'I')
        put_set(translator, NAME_START, COUNT_OF(NAME_START), letter == 'I');
    else if (letter == 'c' || letter == 'C')
        put_set(translator, NAME, COUNT_OF(NAME), letter == 'C');
    else {
        if (!translate_block(translator))
            copy(translator, 2);
        return;
    }
    translator->rest = text_from(translator->rest, 2);
}

/* True if the class that starts here subtracts another. */
static bool class_subtracts(Text text)
{
    for (size_t i = 1; i + 1 < text.length && text.bytes[i] != ']'; i++) {
        if (text.bytes[i] == '-' && text.bytes[i + 1] == '[')
            return true;
        i += text.bytes[i] == '\\';
    }
    return false;
}

/* [a-z-[aeiou]] becomes (?:[a-z](?<![aeiou])). */
static void translate_class(Translator *translator)
{
    bool subtracts = class_subtracts(translator->rest);
    buffer_puts(translator->out, subtracts ? "(?:" : "");
    copy(translator, 1);
    translator->class_depth = 1;
    while (translator->rest.length && translator->rest.bytes[0] != ']') {
        if (translator->rest.bytes[0] == '\\') {
            translate_escape(translator);
        } else if (skip(translator, TEXT("-["))) {
            buffer_puts(translator->out, "](?<![");
            translator->class_depth++;
        } else {
            copy(translator, 1);
        }
    }
    for (size_t closed = 0; closed < translator->class_depth; closed++)
        if (skip(translator, TEXT("]")))
            buffer_puts(translator->out, closed ? ")" : "]");
    buffer_puts(translator->out, subtracts ? ")" : "");
    translator->class_depth = 0;
}

void regex_translate(Buffer *out, Text pattern, RegexFlags flags)
{
    Translator translator = {out, pattern, 0};
    while (translator.rest.length) {
        char c = translator.rest.bytes[0];
        if (flags.literal)
            copy(&translator, translator.rest.length);
        else if (c == '\\')
            translate_escape(&translator);
        else if (c == '[')
            translate_class(&translator);
        else if (flags.ignore_spaces && is_space(c))
            translator.rest = text_from(translator.rest, 1);
        else
            copy(&translator, 1);
    }
}
