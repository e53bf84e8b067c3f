/* After a fault the framer looks for where the next statement starts: after a dot, or on a line
 * that is indented no more than the bad statement's first. */
#include "io/syntax/framer.h"

#include <stdio.h>

static bool may_start_statement(TokenKind kind)
{
    return token_is_node(kind) || kind == TOKEN_OPEN_BRACKET || kind == TOKEN_OPEN_LIST ||
           kind >= TOKEN_GRAPH;
}

bool framer_may_restart_at(const Framer *framer, const Token *token)
{
    return token->starts_line && token->indent <= framer->indent &&
           may_start_statement(token->kind);
}

static WeirStatus restart_at(Framer *framer, Mark mark)
{
    framer_go_back(framer, &mark);
    return framer_end_statement(framer, mark.previous_end);
}

bool framer_follows_full_stop(const Framer *framer)
{
    return framer->last.kind == TOKEN_DOT || framer->last.kind == TOKEN_CLOSE_BLOCK;
}

/* Going back never crosses a '{', or each of a run of unclosed blocks would be read to the end. */
static WeirStatus skip_open_brace(Framer *framer, const Token *brace)
{
    Unit *unit = &framer->unit;
    if (!unit->is_block)
        return framer_begin_block(framer, brace);
    if (unit->dedented.token.kind || unit->current.token.starts_line)
        return framer_end_unclosed_block(framer);
    unit->previous = (Mark){0};
    return WEIR_OK;
}

WeirStatus framer_skip(Framer *framer, const Token *token)
{
    TokenKind kind = token->kind;
    bool in_block = framer->unit.is_block;
    bool spaced = token->start > framer->last.end || kind == TOKEN_IRI;
    bool continues = framer->last.kind == TOKEN_SEMICOLON || framer->last.kind == TOKEN_COMMA;
    bool is_new = may_start_statement(kind) || kind == TOKEN_OPEN_BLOCK ||
                  (token->starts_line && token->indent <= framer->indent && kind == TOKEN_BAD);
    if (kind == TOKEN_END || (in_block && kind == TOKEN_CLOSE_BLOCK) ||
        (framer_follows_full_stop(framer) && spaced && is_new) ||
        (framer_may_restart_at(framer, token) && (!continues || kind >= TOKEN_GRAPH)))
        return restart_at(framer, framer_mark_at(framer, token));

    if (framer_may_restart_at(framer, token))
        framer->restart = framer_mark_at(framer, token);
    if (kind == TOKEN_OPEN_BLOCK && framer->restart.token.kind)
        return restart_at(framer, framer->restart);
    framer->last = *token;
    return kind == TOKEN_OPEN_BLOCK ? skip_open_brace(framer, token) : WEIR_OK;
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
    framer_note_fault(framer, at, cause);
    while (framer->tokens.count && framer->tokens.items[framer->tokens.count - 1].start >= at)
        framer->tokens.count--;
    framer->skipping = true;
    framer->restart.token.kind = TOKEN_NONE;
    return framer_read_triples(framer);
}

WeirStatus framer_recover(Framer *framer, const Token *token, const char *cause)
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
        return framer_skip(framer, token);
    }
    bool is_first = !framer->tokens.count;
    TRY(salvage(framer, token->start, token->kind == TOKEN_BAD ? framer->lexer.cause : cause));
    if (!is_first)
        return framer_skip(framer, token);
    framer->last = *token;
    return WEIR_OK;
}

WeirStatus framer_overflow(Framer *framer, Offset kept)
{
    Unit *unit = &framer->unit;
    if (framer->in_statement && !framer->skipping) {
        framer_note_fault(framer, unit->start, FAULT_EVENT_SIZE);
        TRY(framer_read_triples(framer));
    }
    framer_note_fault(framer, unit->start, FAULT_EVENT_SIZE);
    size_t shown = MIN(framer->parser.options.max_statement_bytes, SOURCE_HEAD_BYTES);
    TRY(framer_deliver(framer, unit->start + shown));
    unit->muted = true;
    unit->start = kept;
    framer->skipping = true;
    framer->tokens.count = 0;
    framer->restart.token.kind = TOKEN_NONE;
    return WEIR_OK;
}
