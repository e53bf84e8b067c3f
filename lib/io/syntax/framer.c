/* Turtle and TriG. The framer gathers the tokens of each statement, has its triples read, and hands
 * out a unit at a time: a statement, or a block of them. It holds the input of the open unit only.
 *
 * After a fault it looks for where the next statement starts: after a dot, or on a line that is
 * indented no more than the bad statement's first. A block whose '}' is missing shows itself at the
 * next '{', and is ended where its indentation ended. To start again the framer may go back over
 * text, but only to a later start than before, and the cost stays O(bytes). */
#include "io/syntax/grammar.h"
#include "io/syntax/parser.h"
#include "io/syntax/triples.h"

#include <stdio.h>

enum {
    PIECE_BYTES = 1 << 16,
    BLOCK_PART_QUADS = 1024
};

/* A place to start again from. There is none if the token is TOKEN_NONE. */
typedef struct {
    Token token;
    Offset previous_end;
    size_t quad_count;
} Mark;

typedef struct {
    bool open;
    bool muted; /* it is too long and has been reported: only its end is still of interest */
    Offset start;
    StatementKind kind;
    ParsedTerm subject;
    Offset fault_at;

    bool is_block;
    ParsedTerm graph;
    uint32_t indent;
    bool has_statements;
    bool is_flat;  /* its first statement is not indented */
    Mark dedented; /* its first statement that is not, if the first is */
    Mark previous; /* the first of the latest statements that have one subject */
    Mark current;
} Unit;

typedef struct {
    SyntaxParser parser;
    Lexer lexer;
    Grammar grammar;
    TripleReader *reader;
    QuadList list;
    Position position; /* of `counted` */
    Offset counted;
    Token last; /* the token before this one */
    bool after_block;

    Unit unit;
    char fault[320];
    Buffer graph_name; /* outlives the parts of a block */

    /* The open statement. */
    bool in_statement;
    bool skipping; /* it has a fault */
    uint32_t indent;
    ARRAY(Token) tokens;
    Mark restart; /* its latest line that may be the start of another */
    size_t restart_count;
} Framer;

/* Units */

static void count_up_to(Framer *framer, Offset offset)
{
    position_advance(&framer->position, lexer_text(&framer->lexer, framer->counted, offset));
    framer->counted = offset;
}

/* The first fault of a unit is the one that is reported. */
static void note_fault(Framer *framer, Offset at, const char *cause)
{
    if (framer->unit.kind == STATEMENT_BAD)
        return;
    framer->unit.kind = STATEMENT_BAD;
    framer->unit.fault_at = at;
    snprintf(framer->fault, sizeof framer->fault, "%s", cause);
}

/* Turns bad data from the triple reader into a fault of the unit. */
static WeirStatus noting_fault(Framer *framer, WeirStatus status)
{
    if (status != WEIR_BAD_DATA)
        return status;
    Offset at = 0;
    const char *cause = triple_reader_fault(framer->reader, &at);
    note_fault(framer, at, cause);
    return WEIR_OK;
}

/* Hands out the unit as far as `end`, and forgets its quads. */
static WeirStatus deliver(Framer *framer, Offset end)
{
    Unit *unit = &framer->unit;
    WeirStatus status = WEIR_OK;
    if (!unit->muted) {
        bool bad = unit->kind == STATEMENT_BAD;
        count_up_to(framer, unit->start);
        Position place = framer->position;
        if (bad)
            position_advance(&place, lexer_text(&framer->lexer, unit->start, unit->fault_at));
        Statement statement = {unit->kind,
                               lexer_text(&framer->lexer, unit->start, end),
                               place.line,
                               place.column,
                               framer->list.quads.items,
                               framer->list.quads.count,
                               unit->subject,
                               unit->graph,
                               bad ? framer->fault : NULL};
        status = framer->parser.options.statement(framer->parser.options.data, &statement);
    }
    quad_list_clear(&framer->list);
    unit->subject = (ParsedTerm){0};
    unit->dedented = unit->previous = unit->current = (Mark){0};
    return status;
}

static WeirStatus end_unit(Framer *framer, Offset end)
{
    framer->in_statement = false;
    framer->unit.open = false;
    return deliver(framer, MAX(end, framer->unit.start));
}

static void go_back(Framer *framer, const Mark *mark)
{
    lexer_rewind(&framer->lexer, &mark->token);
    framer->last = (Token){.start = mark->previous_end, .end = mark->previous_end};
}

static Mark mark_at(const Framer *framer, const Token *token)
{
    return (Mark){*token, framer->last.end, framer->list.quads.count};
}

/* Statements */

static Tokens tokens_of(const Framer *framer)
{
    return (Tokens){framer->tokens.items, framer->tokens.count};
}

static WeirStatus read_triples(Framer *framer)
{
    Unit *unit = &framer->unit;
    Tokens tokens = tokens_of(framer);
    if (unit->muted || !tokens.count || tokens.items[0].kind >= TOKEN_GRAPH)
        return WEIR_OK;
    size_t first = framer->list.quads.count;
    TRY(noting_fault(framer, triple_reader_read(framer->reader, tokens, unit->graph)));
    if (unit->subject.kind)
        return WEIR_OK;
    if (framer->list.quads.count > first)
        unit->subject = framer->list.quads.items[first].subject;
    else if (token_is_node(tokens.items[0].kind))
        return noting_fault(framer, triple_reader_read_node(
                                        framer->reader, (Tokens){tokens.items, 1}, &unit->subject));
    return WEIR_OK;
}

static WeirStatus end_statement(Framer *framer, Offset end)
{
    Unit *unit = &framer->unit;
    framer->in_statement = false;
    if (!unit->is_block)
        return end_unit(framer, end);
    bool is_large = framer->list.quads.count >= BLOCK_PART_QUADS ||
                    end - unit->start > framer->parser.options.max_statement_bytes / 2;
    if (!framer->parser.options.split_blocks || !is_large || unit->kind == STATEMENT_BAD)
        return WEIR_OK;
    TRY(deliver(framer, end));
    unit->start = end;
    return WEIR_OK;
}

static void begin_statement(Framer *framer, const Token *token)
{
    Unit *unit = &framer->unit;
    if (!unit->open) {
        *unit = (Unit){.open = true, .start = token->start, .indent = token->indent};
    } else {
        bool dedented = token->starts_line && token->indent <= unit->indent;
        if (!unit->has_statements)
            unit->is_flat = dedented;
        unit->has_statements = true;
        if (!unit->previous.token.kind ||
            !text_equal(token_text(&framer->lexer, &unit->previous.token),
                        token_text(&framer->lexer, &unit->current.token)))
            unit->previous = unit->current;
        unit->current = mark_at(framer, token);
        if (dedented && !unit->is_flat && !unit->dedented.token.kind)
            unit->dedented = unit->current;
    }
    framer->in_statement = true;
    framer->skipping = false;
    framer->indent = token->indent;
    framer->tokens.count = 0;
    framer->restart.token.kind = TOKEN_NONE;
    framer->restart_count = 0;
    grammar_restart(&framer->grammar);
}

/* Blocks */

/* The tokens so far are the graph's name, if any. */
static WeirStatus begin_block(Framer *framer, const Token *brace)
{
    Unit *unit = &framer->unit;
    unit->is_block = true;
    framer->in_statement = false;
    if (framer->parser.options.syntax != SYNTAX_TRIG)
        note_fault(framer, brace->start, "Turtle has no graph blocks: use --input-format trig");

    Tokens name = tokens_of(framer);
    if (name.count && name.items[0].kind == TOKEN_GRAPH)
        name = (Tokens){name.items + 1, name.count - 1};
    if (name.count && token_is_node(name.items[0].kind))
        name.count = 1;
    else if (!name.count || unit->kind == STATEMENT_BAD)
        return WEIR_OK;
    TRY(noting_fault(framer, triple_reader_read_node(framer->reader, name, &unit->graph)));
    buffer_clear(&framer->graph_name);
    buffer_append(&framer->graph_name, unit->graph.text);
    unit->graph.text = buffer_text(&framer->graph_name);
    return buffer_status(&framer->graph_name);
}

/* The current statement cannot be in a block, so the block must have ended before it. */
static WeirStatus end_unclosed_block(Framer *framer)
{
    Unit *unit = &framer->unit;
    Mark mark = unit->current;
    if (unit->dedented.token.kind)
        mark = unit->dedented;
    else if (unit->previous.token.kind && unit->previous.token.starts_line &&
             text_equal(token_text(&framer->lexer, &unit->previous.token),
                        token_text(&framer->lexer, &mark.token)))
        mark = unit->previous; /* what is said of the next graph, such as its time */

    if (unit->kind == STATEMENT_BAD && unit->fault_at >= mark.token.start &&
        unit->fault_at > mark.previous_end)
        unit->kind = STATEMENT_QUADS; /* that fault will be found again */
    note_fault(framer, MAX(mark.previous_end, unit->start), "the block is not closed: add '}'");
    framer->list.quads.count = mark.quad_count;
    go_back(framer, &mark);
    return end_unit(framer, mark.previous_end);
}

/* Faults */

static bool may_start_statement(TokenKind kind)
{
    return token_is_node(kind) || kind == TOKEN_OPEN_BRACKET || kind == TOKEN_OPEN_LIST ||
           kind >= TOKEN_GRAPH;
}

static bool may_restart_at(const Framer *framer, const Token *token)
{
    return token->starts_line && token->indent <= framer->indent &&
           may_start_statement(token->kind);
}

static WeirStatus restart_at(Framer *framer, Mark mark)
{
    go_back(framer, &mark);
    return end_statement(framer, mark.previous_end);
}

static bool follows_full_stop(const Framer *framer)
{
    return framer->last.kind == TOKEN_DOT || framer->last.kind == TOKEN_CLOSE_BLOCK;
}

/* Takes a token of a statement that has a fault. */
static WeirStatus skip(Framer *framer, const Token *token)
{
    TokenKind kind = token->kind;
    bool in_block = framer->unit.is_block;
    bool spaced = token->start > framer->last.end || kind == TOKEN_IRI;
    bool continues = framer->last.kind == TOKEN_SEMICOLON || framer->last.kind == TOKEN_COMMA;
    bool is_new = may_start_statement(kind) || kind == TOKEN_OPEN_BLOCK ||
                  (token->starts_line && token->indent <= framer->indent && kind == TOKEN_BAD);
    if (kind == TOKEN_END || (in_block && kind == TOKEN_CLOSE_BLOCK) ||
        (follows_full_stop(framer) && spaced && is_new) ||
        (may_restart_at(framer, token) && (!continues || kind >= TOKEN_GRAPH)))
        return restart_at(framer, mark_at(framer, token));

    if (may_restart_at(framer, token))
        framer->restart = mark_at(framer, token);
    if (kind == TOKEN_OPEN_BLOCK && framer->restart.token.kind)
        return restart_at(framer, framer->restart);
    framer->last = *token;
    return kind == TOKEN_OPEN_BLOCK && !in_block ? begin_block(framer, token) : WEIR_OK;
}

/* True if the last token is a long string whose closing quotes look like another's opening ones. */
static bool swallowed_statements(const Framer *framer)
{
    if (framer->last.kind != TOKEN_LONG_STRING || !framer->tokens.count)
        return false;
    Text text = token_text(&framer->lexer, &framer->last);
    return text.length > 6 && text.bytes[text.length - 4] == ' ' &&
           (memchr(text.bytes, '\n', text.length) || memchr(text.bytes, '\r', text.length));
}

/* True if the statement broke off, and the fault is only that another starts on a later line.
 * Where several lines are not indented, though, that is just how this statement is laid out. */
static bool broke_off(const Framer *framer, const Token *token)
{
    if (!framer->restart.token.kind)
        return false;
    if (framer->restart.token.start == token->start || token->kind == TOKEN_OPEN_BLOCK)
        return true;
    return framer->restart_count == 1 && token->kind != TOKEN_BAD && token->kind != TOKEN_END;
}

/* Notes the fault and reads the triples before it, which tell what the statement was about. */
static WeirStatus salvage(Framer *framer, Offset at, const char *cause)
{
    note_fault(framer, at, cause);
    while (framer->tokens.count && framer->tokens.items[framer->tokens.count - 1].start >= at)
        framer->tokens.count--;
    framer->skipping = true;
    framer->restart.token.kind = TOKEN_NONE;
    return read_triples(framer);
}

static WeirStatus recover(Framer *framer, const Token *token, const char *cause)
{
    if (token->kind != TOKEN_END && swallowed_statements(framer)) {
        lexer_rewind_unclosed(&framer->lexer, &framer->last);
        framer->last.kind = TOKEN_NONE;
        return salvage(framer, framer->last.start, FAULT_OPEN_LONG_STRING);
    }
    if (broke_off(framer, token)) {
        Mark mark = framer->restart;
        TRY(salvage(framer, mark.previous_end,
                    mark.token.start == token->start
                        ? cause
                        : "the statement breaks off here: finish it, and end it with '.'"));
        return restart_at(framer, mark);
    }
    if (token->kind == TOKEN_END) {
        char message[128];
        snprintf(message, sizeof message, "the %s ends in mid-statement: %s",
                 framer->parser.options.by_lines ? "line" : "input", cause);
        TRY(salvage(framer, MAX(framer->last.end, framer->unit.start), message));
        return skip(framer, token);
    }
    bool is_first = !framer->tokens.count;
    TRY(salvage(framer, token->start, token->kind == TOKEN_BAD ? framer->lexer.cause : cause));
    if (!is_first)
        return skip(framer, token);
    framer->last = *token;
    return WEIR_OK;
}

/* Reports a unit that has grown too long, at once, and lets go of its input before `kept`. */
static WeirStatus overflow(Framer *framer, Offset kept)
{
    Unit *unit = &framer->unit;
    if (framer->in_statement && !framer->skipping) {
        note_fault(framer, unit->start, FAULT_EVENT_SIZE);
        TRY(read_triples(framer));
    }
    note_fault(framer, unit->start, FAULT_EVENT_SIZE);
    size_t shown = MIN(framer->parser.options.max_statement_bytes, SOURCE_HEAD_BYTES);
    TRY(deliver(framer, unit->start + shown));
    unit->muted = true;
    unit->start = kept;
    framer->skipping = true;
    framer->tokens.count = 0;
    framer->restart.token.kind = TOKEN_NONE;
    return WEIR_OK;
}

static bool is_too_long(const Framer *framer, Offset end)
{
    return framer->unit.open &&
           end - framer->unit.start > framer->parser.options.max_statement_bytes;
}

/* Tokens */

static WeirStatus end_directive(Framer *framer, const Token *token)
{
    TRY(ARRAY_PUSH(NULL, &framer->tokens, *token));
    bool is_message = framer->tokens.items[0].kind == TOKEN_MESSAGE;
    framer->unit.kind = is_message ? STATEMENT_MESSAGE : STATEMENT_PREFIX;
    TRY(noting_fault(framer, triple_reader_declare(framer->reader, tokens_of(framer))));
    return end_unit(framer, token->end);
}

static WeirStatus end_block(Framer *framer, const Token *brace)
{
    framer->last = *brace;
    framer->after_block = true;
    return end_unit(framer, brace->end);
}

static WeirStatus take_in_statement(Framer *framer, const Token *token)
{
    bool in_block = framer->unit.is_block;
    if (framer->tokens.count && may_restart_at(framer, token)) {
        framer->restart = mark_at(framer, token);
        framer->restart_count++;
    }
    Step step = grammar_step(&framer->grammar, token, in_block);
    if (step == STEP_FAULT)
        return recover(framer, token, framer->grammar.fault);
    framer->last = *token;
    switch (step) {
    case STEP_TRIPLES:
        TRY(read_triples(framer));
        return token->kind == TOKEN_DOT ? end_statement(framer, token->end)
                                        : end_block(framer, token);
    case STEP_DIRECTIVE:
        return end_directive(framer, token);
    case STEP_BLOCK:
        return in_block ? end_unclosed_block(framer) : begin_block(framer, token);
    default:
        return ARRAY_PUSH(NULL, &framer->tokens, *token);
    }
}

static WeirStatus take(Framer *framer, const Token *token)
{
    TokenKind kind = token->kind;
    bool in_block = framer->unit.open && framer->unit.is_block;
    if (!framer->in_statement) {
        /* TriG had a dot after each block before it was a standard, and many streams still do. */
        bool is_spare_dot = framer->after_block && kind == TOKEN_DOT;
        framer->after_block = false;
        if (is_spare_dot || (kind == TOKEN_END && !in_block))
            return WEIR_OK;
        if (in_block && kind == TOKEN_CLOSE_BLOCK && !is_too_long(framer, token->end))
            return end_block(framer, token);
        begin_statement(framer, token);
        if (in_block && (kind == TOKEN_END || (token_is_directive(kind) && token->starts_line &&
                                               token->indent <= framer->unit.indent)))
            return end_unclosed_block(framer);
        if (in_block && token_is_directive(kind))
            return recover(framer, token, "a directive cannot be inside a block: move it before");
    }
    /* While skipping, a token may turn out to belong to the next unit. */
    if (is_too_long(framer, framer->skipping ? token->start : token->end))
        TRY(overflow(framer, token->start));
    return framer->skipping ? skip(framer, token) : take_in_statement(framer, token);
}

/* Lets go of the input that no open unit or token needs, and of all that is past the limit. */
static WeirStatus drop_input(Framer *framer)
{
    Lexer *lexer = &framer->lexer;
    size_t limit = framer->parser.options.max_statement_bytes;
    bool in_token = lexer->open.kind && lexer->open.kind != TOKEN_COMMENT;
    Offset kept = in_token ? MAX(lexer->open.start, lexer->dropped) : lexer->at;
    if (lexer->at - kept > limit) {
        if (!framer->in_statement)
            begin_statement(framer, &lexer->open);
        TRY(overflow(framer, lexer->at));
    } else if (is_too_long(framer, kept)) {
        TRY(overflow(framer, kept));
    }
    if (framer->unit.open)
        kept = framer->unit.start;
    count_up_to(framer, kept);
    lexer_drop(lexer, kept);
    return WEIR_OK;
}

static WeirStatus read_input(Framer *framer, InputState state)
{
    if (!framer->lexer.input.bytes)
        return WEIR_OK;
    for (;;) {
        Token token;
        lexer_next(&framer->lexer, state, &token);
        if (!token.kind || (token.kind == TOKEN_END && !framer->unit.open))
            return drop_input(framer);
        TRY(take(framer, &token));
    }
}

static WeirStatus framer_feed(SyntaxParser *parser, Text bytes)
{
    Framer *framer = (Framer *)parser;
    while (bytes.length) {
        Text piece = {bytes.bytes, MIN(bytes.length, PIECE_BYTES)};
        InputState state = INPUT_FLOWING;
        for (size_t i = 0; parser->options.by_lines && i < piece.length; i++) {
            if (is_line_end(piece.bytes[i])) {
                piece.length = i + 1;
                state = INPUT_ENDED;
            }
        }
        buffer_append(&framer->lexer.input, piece);
        TRY(buffer_status(&framer->lexer.input));
        TRY(read_input(framer, state));
        bytes = text_from(bytes, piece.length);
    }
    return WEIR_OK;
}

static WeirStatus framer_flush(SyntaxParser *parser, bool *pending)
{
    Framer *framer = (Framer *)parser;
    const Lexer *lexer = &framer->lexer;
    if (!framer->in_statement || framer->skipping || grammar_expects_dot(&framer->grammar))
        TRY(read_input(framer, INPUT_QUIET));
    if (framer->in_statement && framer->skipping && follows_full_stop(framer))
        TRY(end_statement(framer, framer->last.end));
    *pending = framer->unit.open || lexer->at < lexer_end(lexer) ||
               (lexer->open.kind && lexer->open.kind != TOKEN_COMMENT);
    return WEIR_OK;
}

static WeirStatus framer_finish(SyntaxParser *parser)
{
    return read_input((Framer *)parser, INPUT_ENDED);
}

static void framer_release(SyntaxParser *parser)
{
    Framer *framer = (Framer *)parser;
    triple_reader_free(framer->reader);
    quad_list_free(&framer->list);
    buffer_free(&framer->lexer.input);
    buffer_free(&framer->graph_name);
    memory_free(framer->tokens.items);
}

SyntaxParser *framer_new(const SyntaxOptions *options)
{
    static const SyntaxMethods METHODS = {framer_feed, framer_flush, framer_finish, framer_release};
    Framer *framer = memory_zeroed(NULL, 1, sizeof *framer);
    if (!framer)
        return NULL;
    framer->parser.methods = &METHODS;
    framer->lexer = lexer_make(options->portable);
    framer->grammar.max_depth = options->max_nesting;
    framer->position = FIRST_POSITION;
    framer->reader = triple_reader_new(options, &framer->lexer, &framer->list);
    if (framer->reader)
        return &framer->parser;
    memory_free(framer);
    return NULL;
}
