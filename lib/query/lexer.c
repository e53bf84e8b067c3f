#include "query/lexer.h"

#include "rdf/iri.h"

#include <unistr.h>

#define FAIL(lexer, ...)                                                                           \
    workspace_fail((lexer)->workspace, WEIR_BAD_QUERY, (lexer)->place, __VA_ARGS__)

/* The byte `offset` ahead, or 0 past the end. */
static char peek(const Lexer *lexer, size_t offset)
{
    return (char)(offset < lexer->rest.length ? lexer->rest.bytes[offset] : '\0');
}

static uint32_t peek_character(const Lexer *lexer, size_t offset, size_t *length)
{
    ucs4_t character = 0;
    *length = 0;
    if (offset < lexer->rest.length)
        *length = (size_t)u8_mbtouc(&character, (const uint8_t *)lexer->rest.bytes + offset,
                                    lexer->rest.length - offset);
    return character;
}

static Text advance(Lexer *lexer, size_t count)
{
    Text passed = {lexer->rest.bytes, count};
    for (size_t i = 0; i < count; i++) {
        char c = peek(lexer, i);
        if (c == '\n' || (c == '\r' && peek(lexer, i + 1) != '\n'))
            lexer->place = (Place){lexer->place.line + 1, 1};
        else if ((c & 0xC0) != 0x80)
            lexer->place.column++;
    }
    lexer->rest = text_from(lexer->rest, count);
    return passed;
}

Lexer query_lexer_make(Workspace *workspace, Text text)
{
    if (text_starts_with(text, TEXT("\xEF\xBB\xBF")))
        text = text_from(text, 3);
    Lexer lexer = {workspace, text, {1, 1}};
    size_t valid = text_valid_length(text);
    if (valid < text.length) {
        advance(&lexer, valid);
        FAIL(&lexer, "this byte is not UTF-8: save the query as UTF-8");
    }
    return lexer;
}

static void skip_blanks(Lexer *lexer)
{
    size_t at = 0;
    for (bool in_comment = false; at < lexer->rest.length; at++) {
        char c = peek(lexer, at);
        in_comment = (in_comment || c == '#') && c != '\n' && c != '\r';
        if (c == '\xC2' && peek(lexer, at + 1) == '\xA0')
            at++; /* a no-break space, as queries copied from a page have */
        else if (!in_comment && !is_space(c))
            break;
    }
    advance(lexer, at);
}

/* Decodes the \u or \U escape that comes next, and returns the bytes written. */
static size_t take_code_point(Lexer *lexer, char *out)
{
    size_t digits = peek(lexer, 1) == 'u' ? 4 : 8;
    uint32_t code_point = 0;
    for (size_t i = 0; i < digits; i++) {
        if (hex_value(peek(lexer, 2 + i)) < 0)
            FAIL(lexer, "\\%c takes %zu hexadecimal digits", peek(lexer, 1), digits);
        code_point = code_point << 4 | (uint32_t)hex_value(peek(lexer, 2 + i));
    }
    int length = u8_uctomb((uint8_t *)out, code_point, 4);
    if (length < 0)
        FAIL(lexer, "U+%04X is not a character", code_point);
    advance(lexer, 2 + digits);
    return (size_t)length;
}

static bool at_code_point(const Lexer *lexer, size_t offset)
{
    return peek(lexer, offset) == '\\' && to_lower(peek(lexer, offset + 1)) == 'u';
}

/* Takes `length` bytes. A backslash before the n-th of `escaped` gives the n-th of `meant`. */
static Text take_unescaped(Lexer *lexer, size_t length, const char *escaped, const char *meant)
{
    if (!memchr(lexer->rest.bytes, '\\', length))
        return advance(lexer, length);
    const char *end = lexer->rest.bytes + length;
    char *out = NEW_ARRAY(lexer->workspace, char, length + 4);
    size_t count = 0;
    while (lexer->rest.bytes < end) {
        if (peek(lexer, 0) != '\\') {
            out[count++] = advance(lexer, 1).bytes[0];
        } else if (at_code_point(lexer, 0)) {
            count += take_code_point(lexer, out + count);
        } else {
            const char *known = peek(lexer, 1) ? strchr(escaped, peek(lexer, 1)) : NULL;
            if (!known)
                FAIL(lexer, "this is no escape: write a backslash as \\\\");
            out[count++] = meant[known - escaped];
            advance(lexer, 2);
        }
    }
    return (Text){out, count};
}

static bool take_iri(Lexer *lexer, Token *token)
{
    size_t end = 1;
    while (iri_allows(peek(lexer, end)) || at_code_point(lexer, end))
        end++;
    if (peek(lexer, end) != '>')
        return false;
    advance(lexer, 1);
    token->kind = TOKEN_IRI;
    token->value = take_unescaped(lexer, end - 1, "", "");
    for (size_t i = 0; i < token->value.length; i++)
        if (!iri_allows(token->value.bytes[i]))
            FAIL(lexer, "an escape gives a character that no IRI may hold: write it with %%");
    advance(lexer, 1);
    return true;
}

static void take_string(Lexer *lexer, Token *token)
{
    char quote = peek(lexer, 0);
    size_t quotes = peek(lexer, 1) == quote && peek(lexer, 2) == quote ? 3 : 1;
    size_t end = quotes;
    while (peek(lexer, end) != quote ||
           (quotes == 3 && (peek(lexer, end + 1) != quote || peek(lexer, end + 2) != quote))) {
        char c = peek(lexer, end);
        if (end >= lexer->rest.length || (quotes == 1 && (c == '\n' || c == '\r')))
            FAIL(lexer, "this string has no closing quote");
        end += c == '\\' ? 2 : 1;
    }
    advance(lexer, quotes);
    token->kind = TOKEN_STRING;
    token->value = take_unescaped(lexer, end - quotes, "tbnrf\"'\\", "\t\b\n\r\f\"'\\");
    advance(lexer, quotes);
}

static size_t skip_digits(const Lexer *lexer, size_t at)
{
    while (is_digit(peek(lexer, at)))
        at++;
    return at;
}

/* Where an exponent that starts at `at` ends; `at` if there is none. */
static size_t skip_exponent(const Lexer *lexer, size_t at)
{
    size_t digits = at + 1 + (peek(lexer, at + 1) == '+' || peek(lexer, at + 1) == '-');
    bool found = to_lower(peek(lexer, at)) == 'e' && is_digit(peek(lexer, digits));
    return found ? skip_digits(lexer, digits) : at;
}

static bool take_number(Lexer *lexer, Token *token)
{
    size_t start = peek(lexer, 0) == '+' || peek(lexer, 0) == '-';
    size_t end = skip_digits(lexer, start);
    TokenKind kind = TOKEN_INTEGER;
    if (peek(lexer, end) == '.' && (is_digit(peek(lexer, end + 1)) ||
                                    (end > start && skip_exponent(lexer, end + 1) > end + 1))) {
        end = skip_digits(lexer, end + 1);
        kind = TOKEN_DECIMAL;
    }
    if (end == start)
        return false;
    token->kind = skip_exponent(lexer, end) > end ? TOKEN_DOUBLE : kind;
    token->value = advance(lexer, skip_exponent(lexer, end));
    return true;
}

static const char LOCAL_ESCAPES[] = "_~.-!$&'()*+,;=/?#@%";

typedef enum {
    NAME_VARIABLE, /* no '-' and no '.' */
    NAME_LABEL,    /* a prefix, or a blank node's label */
    NAME_LOCAL     /* ':', '%20' and escapes too */
} NameKind;

static size_t local_extra_length(const Lexer *lexer, size_t at)
{
    char c = peek(lexer, at);
    if (c == '%' && hex_value(peek(lexer, at + 1)) >= 0 && hex_value(peek(lexer, at + 2)) >= 0)
        return 3;
    if (c == '\\' && peek(lexer, at + 1) && strchr(LOCAL_ESCAPES, peek(lexer, at + 1)))
        return 2;
    return c == ':';
}

/* The length of the name at `start`. A dot never ends one. */
static size_t name_length(const Lexer *lexer, size_t start, NameKind kind)
{
    size_t end = start;
    for (size_t at = start, length = 0;; at += length) {
        uint32_t c = peek_character(lexer, at, &length);
        bool fits = at == start ? is_pn_chars_base(c) || c == '_' || (c >= '0' && c <= '9')
                                : is_pn_chars(c) && (c != '-' || kind != NAME_VARIABLE);
        if (!fits && c == '.' && at > start && kind != NAME_VARIABLE)
            continue;
        if (!fits && (kind != NAME_LOCAL || !(length = local_extra_length(lexer, at))))
            return end - start;
        end = at + length;
    }
}

static bool take_name(Lexer *lexer, Token *token)
{
    size_t first = 0;
    bool starts_name = is_pn_chars_base(peek_character(lexer, 0, &first));
    size_t length = starts_name ? name_length(lexer, 0, NAME_LABEL) : 0;
    if (peek(lexer, length) == ':') {
        token->kind = TOKEN_PREFIXED_NAME;
        token->prefix = advance(lexer, length);
        advance(lexer, 1);
        token->value =
            take_unescaped(lexer, name_length(lexer, 0, NAME_LOCAL), LOCAL_ESCAPES, LOCAL_ESCAPES);
        return true;
    }
    token->kind = TOKEN_WORD;
    token->value = advance(lexer, starts_name ? name_length(lexer, 0, NAME_VARIABLE) : 0);
    return starts_name;
}

/* A variable, a blank node's label or a language tag: each follows a mark. */
static bool take_marked(Lexer *lexer, Token *token)
{
    char c = peek(lexer, 0);
    size_t mark = 1;
    size_t length = 0;
    if (c == '?' || c == '$') {
        token->kind = TOKEN_VAR;
        length = name_length(lexer, 1, NAME_VARIABLE);
    } else if (c == '_' && peek(lexer, mark++) == ':') {
        token->kind = TOKEN_BLANK_LABEL;
        length = name_length(lexer, 2, NAME_LABEL);
    } else if (c == '@') {
        token->kind = TOKEN_LANGUAGE;
        for (bool in_first = true;; length++) {
            char next = peek(lexer, 1 + length);
            char after = peek(lexer, 2 + length);
            if (next == '-' && length && (is_letter(after) || is_digit(after)))
                in_first = false;
            else if (!is_letter(next) && (in_first || !is_digit(next)))
                break;
        }
    }
    if (length) {
        advance(lexer, mark);
        token->value = advance(lexer, length);
    }
    return length > 0;
}

static void take_symbol(Lexer *lexer, Token *token)
{
    static const char *const pairs[] = {"&&", "||", "!=", "<=", ">=", "^^"};
    size_t length = peek(lexer, 0) && strchr("{}()[].,;*+-/!=<>|^?", peek(lexer, 0));
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (text_starts_with(lexer->rest, text_of(pairs[i])))
            length = 2;
    if (!length) {
        uint32_t c = peek_character(lexer, 0, &length);
        FAIL(lexer, "unexpected character '%.*s' (U+%04X)", c < ' ' ? 0 : (int)length,
             lexer->rest.bytes, c);
    }
    token->kind = TOKEN_SYMBOL;
    token->value = advance(lexer, length);
}

Token query_lexer_next(Lexer *lexer)
{
    skip_blanks(lexer);
    Token token = {.place = lexer->place, .written = {lexer->rest.bytes, 0}};
    token.value = token.written;
    if (!lexer->rest.length)
        return token;
    char c = peek(lexer, 0);
    if (c == '"' || c == '\'')
        take_string(lexer, &token);
    else if (!(c == '<' && take_iri(lexer, &token)) && !take_number(lexer, &token) &&
             !take_marked(lexer, &token) && !take_name(lexer, &token))
        take_symbol(lexer, &token);
    token.written.length = (size_t)(lexer->rest.bytes - token.written.bytes);
    return token;
}

Token query_lexer_next_in_window(Lexer *lexer)
{
    skip_blanks(lexer);
    size_t length = 0;
    for (char c = 0;
         is_letter(c = peek(lexer, length)) || is_digit(c) || (c && strchr("_.:+-", c));)
        length++;
    if (!length)
        return query_lexer_next(lexer);
    Token token = {.kind = TOKEN_WORD, .place = lexer->place};
    token.written = token.value = advance(lexer, length);
    return token;
}
