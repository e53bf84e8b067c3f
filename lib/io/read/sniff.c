#include "io/read/sniff.h"

#include "rdf/iri.h"

static bool take_suffix(Text *text, const char *suffix)
{
    size_t length = strlen(suffix);
    bool found = text->length >= length &&
                 text_equal_ignoring_case(text_from(*text, text->length - length), text_of(suffix));
    text->length -= found ? length : 0;
    return found;
}

InputFormat sniff_name(const char *name)
{
    static const struct {
        const char *extension;
        InputFormat format;
    } known[] = {
        {".ttl", INPUT_TURTLE},  {".n3", INPUT_TURTLE},        {".trig", INPUT_TRIG},
        {".nt", INPUT_NTRIPLES}, {".nq", INPUT_NQUADS},        {".nquads", INPUT_NQUADS},
        {".rdf", INPUT_RDFXML},  {".csv", INPUT_CSV},          {".tsv", INPUT_CSV},
        {".psv", INPUT_CSV},     {".jsonl", INPUT_JSON_LINES}, {".ndjson", INPUT_JSON_LINES}};
    Text text = text_of(name ? name : "");
    take_suffix(&text, ".gz");
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (take_suffix(&text, known[i].extension))
            return known[i].format;
    return INPUT_UNKNOWN;
}

size_t line_length(Text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] == '\n' || text.bytes[i] == '\r')
            return i + 1;
    return 0;
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static size_t word_length(Text text)
{
    size_t length = 0;
    while (length < text.length && !is_space(text.bytes[length]) &&
           !is_one_of(text.bytes[length], "<\",;{}[]()|"))
        length++;
    return length - (length > 1 && text.bytes[length - 1] == '.');
}

/* The length of the term that `text` starts with, as N-Quads spells terms; else 0. */
static size_t term_length(Text text)
{
    size_t length = 1;
    if (text_starts_with(text, TEXT("_:")))
        return word_length(text);
    if (text_starts_with(text, TEXT("<"))) {
        while (length < text.length &&
               (iri_allows(text.bytes[length]) || text.bytes[length] == '\\'))
            length++;
        return length < text.length && text.bytes[length] == '>' ? length + 1 : 0;
    }
    if (!text_starts_with(text, TEXT("\"")))
        return 0;
    while (length < text.length && text.bytes[length] != '"')
        length += 1 + (text.bytes[length] == '\\');
    if (length++ >= text.length)
        return 0;
    Text rest = text_from(text, length);
    if (text_starts_with(rest, TEXT("^^<")))
        return length + 2 + term_length(text_from(rest, 2));
    return length + (text_starts_with(rest, TEXT("@")) ? word_length(rest) : 0);
}

static bool is_prefixed_name(Text word)
{
    const char *colon = memchr(word.bytes, ':', word.length);
    return colon && (colon == word.bytes || is_letter(word.bytes[0])) &&
           !memchr(word.bytes, '/', word.length);
}

/* What follows some terms of N-Quads, and is not one of them. */
static Looks sniff_rest(Text rest, size_t terms)
{
    if (!rest.length || rest.bytes[0] == '#')
        return terms < 3 ? LOOKS_TRIG : terms == 4 ? LOOKS_QUADS : LOOKS_UNCLEAR;
    Text word = {rest.bytes, word_length(rest)};
    bool is_turtle = is_one_of(rest.bytes[0], ";,{[('^+-") || is_digit(rest.bytes[0]) ||
                     text_starts_with(rest, TEXT("\"")) || is_prefixed_name(word) ||
                     text_equal(word, TEXT("a")) || text_equal(word, TEXT("true")) ||
                     text_equal(word, TEXT("false"));
    /* A string that does not end is a broken line, unless it is a long one. */
    if (rest.bytes[0] == '"' && terms < 3)
        is_turtle = false;
    return is_turtle ? LOOKS_TRIG : LOOKS_UNCLEAR;
}

static Looks sniff_statements(Text line)
{
    size_t terms = 0;
    while (line.length && line.bytes[0] != '#') {
        size_t length = term_length(line);
        if (line.bytes[0] == '<' && length && !iri_has_scheme((Text){line.bytes + 1, length - 2}))
            return LOOKS_TRIG;
        if (line.bytes[0] == '.' && terms >= 3) {
            if (terms > 3)
                return LOOKS_QUADS;
            terms = 0;
        } else if (!length) {
            return sniff_rest(line, terms);
        } else {
            terms++;
        }
        line = text_trim(text_from(line, MAX(length, 1)));
    }
    return terms ? sniff_rest(line, terms) : LOOKS_TRIPLES;
}

static bool is_keyword(Text word, Text rest)
{
    if (text_equal(word, TEXT("@prefix")) || text_equal(word, TEXT("@base")) ||
        text_starts_with(word, TEXT("@prefix:")))
        return true;
    if (text_equal_ignoring_case(word, TEXT("base")))
        return text_starts_with(rest, TEXT("<"));
    return (text_equal_ignoring_case(word, TEXT("prefix")) ||
            text_equal_ignoring_case(word, TEXT("graph"))) &&
           (term_length(rest) || is_prefixed_name((Text){rest.bytes, word_length(rest)})) &&
           rest.bytes[0] != '"';
}

/* `line` starts with '<'. No IRI has a space in it, or lacks a scheme and stands before another. */
static bool is_xml(Text line)
{
    return text_starts_with(line, TEXT("<?xml")) || text_starts_with(line, TEXT("<!")) ||
           text_starts_with(line, TEXT("<rdf:RDF")) ||
           (!term_length(line) && memmem(line.bytes, line.length, " xmlns", 6));
}

Looks sniff_line(Text line)
{
    line = text_trim((Text){line.bytes, MIN(line.length, SNIFF_BYTES)});
    if (text_starts_with(line, TEXT("\xEF\xBB\xBF")))
        line = text_trim(text_from(line, 3));
    if (!line.length || line.bytes[0] == '#')
        return LOOKS_EMPTY;
    Text word = {line.bytes, word_length(line)};
    Text rest = text_trim(text_from(line, MAX(word.length, 1)));
    if ((line.bytes[0] == '{' && text_starts_with(rest, TEXT("\""))) ||
        (line.bytes[0] == '[' && text_starts_with(rest, TEXT("{"))))
        return LOOKS_JSON;
    if (line.bytes[0] == '<' && is_xml(line))
        return LOOKS_XML;
    if (line.bytes[0] == '<' || text_starts_with(line, TEXT("_:")))
        return sniff_statements(line);
    char last = line.bytes[line.length - 1];
    bool ends_as_turtle = is_one_of(last, ".;{}") || !rest.length;
    if (is_keyword(word, rest) || line.bytes[0] == '{' ||
        (is_one_of(line.bytes[0], "[(") &&
         (ends_as_turtle || !memchr(line.bytes, ',', line.length))) ||
        (is_prefixed_name(word) && ends_as_turtle &&
         (!rest.length || is_space(line.bytes[word.length]))))
        return LOOKS_TRIG;
    if (text_equal(word, TEXT("MESSAGE")) || text_equal(word, TEXT("VERSION")) ||
        word.bytes[0] == '@' || last == '.')
        if (!memchr(line.bytes, ',', line.length) && !memchr(line.bytes, ';', line.length))
            return LOOKS_UNCLEAR;
    for (size_t i = 0; i < line.length; i++)
        if (is_one_of(line.bytes[i], ",;\t|"))
            return LOOKS_CELLS;
    return time_shape(line) == SHAPE_OTHER ? LOOKS_UNCLEAR : LOOKS_TIME;
}
