/* N-Triples and N-Quads. Whole lines are read where they lie, and terms point into them; only a
 * line that spans two pieces of input, or a term with escapes or non-ASCII text, is copied.
 * The text being read always ends with a line end, at which every loop here stops. O(bytes). */
#include "io/syntax/parser.h"
#include "io/syntax/scan.h"
#include "io/syntax/terminals.h"
#include "rdf/iri.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define HOT static inline __attribute__((always_inline))
#define COLD static __attribute__((noinline))

/* The parts of a statement that may need a copy. */
typedef enum {
    SUBJECT,
    PREDICATE,
    OBJECT,
    DATATYPE,
    GRAPH,
    PART_COUNT
} Part;

typedef struct {
    SyntaxParser parser;
    Scanner scan;
    Buffer carry;    /* the line that is not yet whole */
    bool discarding; /* the rest of a line that is too long */

    const char *end;     /* of the text being read */
    const char *counted; /* the byte of it that `position` is for */
    Position position;

    ParsedQuad quad;
    Statement statement; /* for a good quad; kept, since little of it changes */
    Buffer copies[PART_COUNT];
    Fault fault;
    bool out_of_memory;
} Lines;

/* Each function that reads a term gives the byte after it, or NULL for a fault. */

COLD const char *fail(Lines *lines, const char *at, const char *cause)
{
    lines->fault = (Fault){cause, at};
    return NULL;
}

static Text between(const char *start, const char *end)
{
    return (Text){start, (size_t)(end - start)};
}

HOT const char *skip_blanks(const char *at)
{
    at += *at == ' ';
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

static const char *line_end(const char *at, const char *end)
{
    while (at < end && !is_line_end(*at))
        at++;
    return at;
}

/* The closing quote of the string that opens at `at`, or the line's end. */
static const char *closing_quote(const Lines *lines, const char *at)
{
    for (at++; *at != '"' && !is_line_end(*at);) {
        at += *at == '\\' && !is_line_end(at[1]) ? 2 : 1;
        if ((uint8_t)*at < 0x80)
            at = lines->scan.string(at, lines->end);
    }
    return at;
}

/* Puts a checked and unescaped copy in the place of `text`. */
static bool copy_text(Lines *lines, Part part, Fault (*unescape)(Buffer *, Text), Text *text)
{
    Buffer *copy = &lines->copies[part];
    buffer_clear(copy);
    Fault fault = unescape(copy, *text);
    *text = buffer_text(copy);
    lines->out_of_memory |= copy->failed;
    if (fault.cause)
        lines->fault = fault;
    return !fault.cause && !copy->failed;
}

COLD const char *read_unusual_iri(Lines *lines, const char *open, Part part, Text *iri)
{
    if (open[1] == '<')
        return fail(lines, open, FAULT_QUOTED_TRIPLE);
    const char *close = open + 1;
    while (*close != '>' && *close != '<' && !is_line_end(*close))
        close++;
    if (*close != '>')
        return fail(lines, open, FAULT_OPEN_IRI);
    *iri = between(open + 1, close);
    return copy_text(lines, part, unescape_iri, iri) ? close : NULL;
}

HOT bool is_absolute(Text iri)
{
    return LIKELY(iri.length > 5 &&
                  (memcmp(iri.bytes, "http:", 5) == 0 || memcmp(iri.bytes, "https:", 6) == 0)) ||
           iri_has_scheme(iri);
}

HOT const char *read_iri(Lines *lines, const char *open, Part part, Text *out)
{
    const char *close = lines->scan.iri(open + 1, lines->end);
    *out = between(open + 1, close);
    if (!LIKELY(*close == '>') && !(close = read_unusual_iri(lines, open, part, out)))
        return NULL;
    if (!is_absolute(*out))
        return fail(lines, open, "this IRI is relative: write it in full, or read it as Turtle");
    if (out->length > lines->parser.options.max_term_bytes)
        return fail(lines, open, FAULT_TERM_SIZE);
    return close + 1;
}

static const char *read_label(Lines *lines, const char *at, Text *label)
{
    size_t length = at[1] == ':' ? label_length(between(at + 2, lines->end)) : 0;
    if (!length)
        return fail(lines, at, FAULT_LABEL);
    if (length > lines->parser.options.max_term_bytes)
        return fail(lines, at, FAULT_TERM_SIZE);
    *label = (Text){at + 2, length};
    return at + 2 + length;
}

HOT const char *read_node(Lines *lines, const char *at, Part part, ParsedTerm *term,
                          const char *expected)
{
    bool is_iri = *at == '<';
    if (LIKELY(is_iri))
        at = read_iri(lines, at, part, &term->text);
    else
        at = *at == '_' ? read_label(lines, at, &term->text) : fail(lines, at, expected);
    term->kind = !at ? WEIR_UNBOUND : is_iri ? WEIR_IRI : WEIR_BLANK;
    return at;
}

COLD const char *read_unusual_string(Lines *lines, const char *open, Text *text)
{
    const char *close = closing_quote(lines, open);
    if (*close != '"')
        return fail(lines, open, FAULT_OPEN_STRING);
    *text = between(open + 1, close);
    return copy_text(lines, OBJECT, unescape_string, text) ? close : NULL;
}

HOT const char *read_literal(Lines *lines, const char *open, ParsedTerm *term)
{
    const char *close = lines->scan.string(open + 1, lines->end);
    *term = (ParsedTerm){WEIR_LITERAL, TYPE_STRING, between(open + 1, close), TEXT("")};
    if (!LIKELY(*close == '"') && !(close = read_unusual_string(lines, open, &term->text)))
        return NULL;
    if (term->text.length > lines->parser.options.max_term_bytes)
        return fail(lines, open, FAULT_TERM_SIZE);

    const char *at = *++close == '^' ? close : skip_blanks(close);
    if (*at == '@') {
        term->type = TYPE_LANG_STRING;
        term->tag = (Text){at + 1, language_length(between(at + 1, lines->end))};
        return term->tag.length ? at + 1 + term->tag.length : fail(lines, at, FAULT_LANGUAGE);
    }
    if (*at != '^')
        return close;
    const char *datatype = at[1] == '^' ? skip_blanks(at + 2) : at;
    if (*datatype != '<')
        return fail(lines, datatype, "expected ^^ and a datatype's IRI in < >");
    at = read_iri(lines, datatype, DATATYPE, &term->tag);
    if (at)
        literal_set_datatype(term, term->tag);
    return at;
}

HOT const char *read_object(Lines *lines, const char *at, ParsedTerm *term)
{
    if (*at == '"')
        return read_literal(lines, at, term);
    term->type = TYPE_NONE;
    term->tag = TEXT("");
    return read_node(lines, at, OBJECT, term,
                     "expected an object: an IRI in < >, a blank node or a literal in \" \"");
}

HOT const char *read_quad(Lines *lines, const char *at)
{
    ParsedQuad *quad = &lines->quad;
    quad->graph.kind = WEIR_UNBOUND;
    quad->graph.text = TEXT("");
    at = read_node(lines, at, SUBJECT, &quad->subject,
                   "expected a subject: an IRI in < > or a blank node");
    if (!at)
        return NULL;
    at = skip_blanks(at);
    if (*at != '<')
        return fail(lines, at, "expected a predicate: an IRI in < >");
    at = read_iri(lines, at, PREDICATE, &quad->predicate.text);
    if (!at || !(at = read_object(lines, skip_blanks(at), &quad->object)))
        return NULL;
    at = skip_blanks(at);
    if (*at == '<' || *at == '_') {
        if (lines->parser.options.syntax != SYNTAX_NQUADS)
            return fail(lines, at, "expected '.': for graph names, use --input-format nquads");
        if (!(at = read_node(lines, at, GRAPH, &quad->graph, NULL)))
            return NULL;
        at = skip_blanks(at);
    }
    return *at == '.' ? at + 1 : fail(lines, at, "expected '.' at the end of the statement");
}

/* Statements */

HOT void count_up_to(Lines *lines, const char *at)
{
    if (at != lines->counted)
        position_advance(&lines->position, between(lines->counted, at));
    lines->counted = at;
}

HOT WeirStatus deliver(Lines *lines, Statement *statement, const char *place)
{
    count_up_to(lines, place);
    statement->line = lines->position.line;
    statement->column = lines->position.column;
    return lines->parser.options.statement(lines->parser.options.data, statement);
}

/* A bad statement runs to the end of its line, or to a dot that ends a term before it. */
static const char *end_of_bad_statement(const Lines *lines, const char *at)
{
    for (char before = ' '; !is_line_end(*at); before = *at++) {
        if (*at == '.' && (is_space(before) || before == '>' || before == '"') &&
            (is_space(at[1]) || at[1] == '<'))
            return at + 1;
        if (*at == '"' && is_line_end(*(at = closing_quote(lines, at))))
            break;
    }
    return at;
}

/* The graph of a bad quad is its last word, if that is a node and three others come before it. */
static void guess_graph(Lines *lines, Text source)
{
    source = text_trim(source);
    if (source.length && source.bytes[source.length - 1] == '.')
        source = text_trim((Text){source.bytes, source.length - 1});
    const char *last = NULL;
    size_t words = 1;
    for (size_t i = 1; i < source.length; i++) {
        if (is_space(source.bytes[i - 1]) && !is_space(source.bytes[i])) {
            last = source.bytes + i;
            words++;
        }
    }
    if (words >= 4)
        read_node(lines, last, GRAPH, &lines->quad.graph, NULL);
}

static WeirStatus deliver_fault(Lines *lines, Text source, Fault fault)
{
    Statement bad = {.kind = STATEMENT_BAD, .source = source, .fault = fault.cause};
    if (lines->quad.subject.kind)
        bad.subject = lines->quad.subject;
    if (lines->quad.graph.kind)
        bad.graph = lines->quad.graph;
    return lines->out_of_memory ? WEIR_NO_MEMORY : deliver(lines, &bad, fault.at);
}

/* The byte after `keyword`, if the text at `at` starts with that word. */
static const char *after_keyword(const Lines *lines, const char *at, Text keyword)
{
    Text word = {at, 0};
    while (at + word.length < lines->end && is_letter(at[word.length]))
        word.length++;
    return text_equal_ignoring_case(word, keyword) ? at + word.length : NULL;
}

/* The end of `MESSAGE` or `VERSION "1.2"`, which have their line to themselves; or NULL. */
static const char *read_directive(const Lines *lines, const char *at, StatementKind *kind)
{
    const char *end = after_keyword(lines, at, TEXT("message"));
    *kind = end ? STATEMENT_MESSAGE : STATEMENT_PREFIX;
    if (!end) {
        end = after_keyword(lines, at, TEXT("version"));
        if (!end || *(end = skip_blanks(end)) != '"' || *(end = closing_quote(lines, end)) != '"')
            return NULL;
        end++;
    }
    char next = *skip_blanks(end);
    return is_line_end(next) || next == '#' ? end : NULL;
}

/* Takes what is no quad: a comment, a byte order mark, a directive or a bad statement. */
COLD WeirStatus read_other(Lines *lines, const char **cursor)
{
    const char *at = *cursor;
    if (*at == '#') {
        *cursor = line_end(at, lines->end);
        return WEIR_OK;
    }
    if (text_starts_with(between(at, lines->end), BYTE_ORDER_MARK)) {
        *cursor += BYTE_ORDER_MARK.length;
        return WEIR_OK;
    }
    Statement directive = {0};
    if ((*cursor = read_directive(lines, at, &directive.kind))) {
        directive.source = between(at, *cursor);
        return deliver(lines, &directive, at);
    }

    Fault fault = lines->fault;
    *cursor = end_of_bad_statement(lines, at);
    if (fault.at > *cursor) /* inside an IRI, past something that looked like an end */
        *cursor = end_of_bad_statement(lines, fault.at);
    if (lines->parser.options.syntax == SYNTAX_NQUADS && !lines->quad.graph.kind)
        guess_graph(lines, between(at, *cursor));
    return deliver_fault(lines, between(at, *cursor), fault);
}

static WeirStatus read_lines(Lines *lines, Text text)
{
    const char *at = text.bytes;
    const char *end = lines->end = at + text.length;
    lines->counted = at;
    while (at < end) {
        if (is_line_end(*at)) {
            bool second_half = *at == '\n' && lines->position.after_cr && at == lines->counted;
            lines->position = (Position){lines->position.line + !second_half, 1, *at == '\r'};
            lines->counted = ++at;
            continue;
        }
        at = skip_blanks(at);
        if (is_line_end(*at))
            continue;
        const char *after = read_quad(lines, at);
        if (LIKELY(after)) {
            Statement *statement = &lines->statement;
            statement->source = between(at, after);
            statement->subject = lines->quad.subject;
            statement->graph = lines->quad.graph;
            TRY(deliver(lines, statement, at));
            at = after;
        } else {
            const char *cursor = at;
            TRY(read_other(lines, &cursor));
            at = cursor;
        }
    }
    return WEIR_OK;
}

/* Pieces of input */

/* Ends the carried text with `line_end`, and makes it the text being read. */
static WeirStatus close_carry(Lines *lines, char line_end)
{
    buffer_put(&lines->carry, line_end);
    TRY(buffer_status(&lines->carry));
    lines->counted = lines->carry.bytes;
    lines->end = lines->carry.bytes + lines->carry.length;
    return WEIR_OK;
}

static WeirStatus read_carry(Lines *lines, char line_end)
{
    TRY(close_carry(lines, line_end));
    lines->carry.length = 0;
    lines->discarding = false;
    return read_lines(lines, between(lines->counted, lines->end));
}

/* `part` holds no line end. */
static WeirStatus carry(Lines *lines, Text part)
{
    size_t limit = lines->parser.options.max_statement_bytes;
    if (lines->discarding)
        return WEIR_OK;
    buffer_append(&lines->carry, part);
    if (lines->carry.length <= limit)
        return buffer_status(&lines->carry);

    lines->carry.length = MIN(limit, SOURCE_HEAD_BYTES);
    TRY(close_carry(lines, '\n'));
    Text head = between(lines->counted, lines->end - 1);
    read_quad(lines, skip_blanks(head.bytes));
    lines->carry.length = 0;
    lines->discarding = true;
    lines->position.after_cr = false;
    return deliver_fault(lines, head, (Fault){FAULT_EVENT_SIZE, head.bytes});
}

static WeirStatus read_piece(Lines *lines, Text piece)
{
    const char *at = piece.bytes;
    const char *end = at + piece.length;
    if (lines->carry.length || lines->discarding) {
        at = line_end(at, end);
        TRY(carry(lines, between(piece.bytes, at)));
        if (at == end)
            return WEIR_OK;
        TRY(read_carry(lines, *at++));
    }
    const char *rest = end;
    while (rest > at && !is_line_end(rest[-1]))
        rest--;
    TRY(read_lines(lines, between(at, rest)));
    return carry(lines, between(rest, end));
}

static WeirStatus lines_feed(SyntaxParser *parser, Text bytes)
{
    /* No piece is longer than the limit, so only a carried line can be. */
    while (bytes.length) {
        Text piece = {bytes.bytes, MIN(bytes.length, parser->options.max_statement_bytes)};
        TRY(read_piece((Lines *)parser, piece));
        bytes = text_from(bytes, piece.length);
    }
    return WEIR_OK;
}

/* True if the text being read is all good quads, and the last dot cannot be part of a label. */
static bool holds_whole_quads(Lines *lines, const char *at)
{
    const char *after = at;
    while (after && !is_line_end(*(at = skip_blanks(after))))
        after = read_quad(lines, at);
    const ParsedQuad *quad = &lines->quad;
    const ParsedTerm *last = quad->graph.kind ? &quad->graph : &quad->object;
    return after && !(last->kind == WEIR_BLANK && last->text.bytes + last->text.length + 1 == at);
}

static WeirStatus lines_flush(SyntaxParser *parser, bool *pending)
{
    Lines *lines = (Lines *)parser;
    Text held = {lines->carry.bytes, lines->carry.length};
    Text trimmed = held.length ? text_trim(held) : held;
    *pending = trimmed.length && trimmed.bytes[0] != '#';
    if (!*pending || trimmed.bytes[trimmed.length - 1] != '.')
        return WEIR_OK;

    Position position = lines->position;
    position_advance(&position, held);
    TRY(close_carry(lines, '\n'));
    lines->carry.length--;
    if (!holds_whole_quads(lines, lines->carry.bytes))
        return WEIR_OK;
    *pending = false;
    TRY(read_carry(lines, '\n'));
    lines->position = position; /* the line goes on */
    return WEIR_OK;
}

static WeirStatus lines_finish(SyntaxParser *parser)
{
    Lines *lines = (Lines *)parser;
    return lines->carry.length ? read_carry(lines, '\n') : WEIR_OK;
}

static void lines_release(SyntaxParser *parser)
{
    Lines *lines = (Lines *)parser;
    buffer_free(&lines->carry);
    for (size_t i = 0; i < PART_COUNT; i++)
        buffer_free(&lines->copies[i]);
}

SyntaxParser *lines_new(const SyntaxOptions *options)
{
    static const SyntaxMethods METHODS = {lines_feed, lines_flush, lines_finish, lines_release};
    Lines *lines = memory_zeroed(NULL, 1, sizeof *lines);
    if (!lines)
        return NULL;
    lines->parser.methods = &METHODS;
    lines->scan = scanner_choose(options->portable);
    lines->position = FIRST_POSITION;
    lines->quad.predicate.kind = WEIR_IRI;
    lines->statement = (Statement){.kind = STATEMENT_QUADS, .quads = &lines->quad, .quad_count = 1};
    return &lines->parser;
}
