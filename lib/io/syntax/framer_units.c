/* The beginning and the end of units, statements and blocks. A block whose '}' is missing shows
 * itself at the next '{', and is ended where its indentation ended. */
#include "io/syntax/framer.h"

#include <stdio.h>

enum {
    BLOCK_PART_QUADS = 1024
};

/* Units */

void framer_count_up_to(Framer *framer, Offset offset)
{
    position_advance(&framer->position, lexer_text(&framer->lexer, framer->counted, offset));
    framer->counted = offset;
}

void framer_note_fault(Framer *framer, Offset at, const char *cause)
{
    if (framer->unit.kind == STATEMENT_BAD)
        return;
    framer->unit.kind = STATEMENT_BAD;
    framer->unit.fault_at = at;
    snprintf(framer->fault, sizeof framer->fault, "%s", cause);
}

WeirStatus framer_noting_fault(Framer *framer, WeirStatus status)
{
    if (status != WEIR_BAD_DATA)
        return status;
    Offset at = 0;
    const char *cause = triple_reader_fault(framer->reader, &at);
    framer_note_fault(framer, at, cause);
    return WEIR_OK;
}

WeirStatus framer_deliver(Framer *framer, Offset end)
{
    Unit *unit = &framer->unit;
    WeirStatus status = WEIR_OK;
    if (!unit->muted) {
        bool bad = unit->kind == STATEMENT_BAD;
        framer_count_up_to(framer, unit->start);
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

WeirStatus framer_end_unit(Framer *framer, Offset end)
{
    framer->in_statement = false;
    framer->unit.open = false;
    return framer_deliver(framer, MAX(end, framer->unit.start));
}

void framer_go_back(Framer *framer, const Mark *mark)
{
    lexer_rewind(&framer->lexer, &mark->token);
    framer->last = (Token){.start = mark->previous_end, .end = mark->previous_end};
}

Mark framer_mark_at(const Framer *framer, const Token *token)
{
    return (Mark){*token, framer->last.end, framer->list.quads.count};
}

/* Statements */

Tokens framer_tokens(const Framer *framer)
{
    return (Tokens){framer->tokens.items, framer->tokens.count};
}

WeirStatus framer_read_triples(Framer *framer)
{
    Unit *unit = &framer->unit;
    Tokens tokens = framer_tokens(framer);
    if (unit->muted || !tokens.count || tokens.items[0].kind >= TOKEN_GRAPH)
        return WEIR_OK;
    size_t first = framer->list.quads.count;
    TRY(framer_noting_fault(framer, triple_reader_read(framer->reader, tokens, unit->graph)));
    if (unit->subject.kind)
        return WEIR_OK;
    if (framer->list.quads.count > first)
        unit->subject = framer->list.quads.items[first].subject;
    else if (token_is_node(tokens.items[0].kind))
        return framer_noting_fault(
            framer,
            triple_reader_read_node(framer->reader, (Tokens){tokens.items, 1}, &unit->subject));
    return WEIR_OK;
}

WeirStatus framer_end_statement(Framer *framer, Offset end)
{
    Unit *unit = &framer->unit;
    framer->in_statement = false;
    if (!unit->is_block)
        return framer_end_unit(framer, end);
    bool is_large = framer->list.quads.count >= BLOCK_PART_QUADS ||
                    end - unit->start > framer->parser.options.max_statement_bytes / 2;
    if (!framer->parser.options.split_blocks || !is_large || unit->kind == STATEMENT_BAD)
        return WEIR_OK;
    TRY(framer_deliver(framer, end));
    unit->start = end;
    return WEIR_OK;
}

void framer_begin_statement(Framer *framer, const Token *token)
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
        unit->current = framer_mark_at(framer, token);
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

WeirStatus framer_begin_block(Framer *framer, const Token *brace)
{
    Unit *unit = &framer->unit;
    unit->is_block = true;
    framer->in_statement = false;
    if (framer->parser.options.syntax != SYNTAX_TRIG)
        framer_note_fault(framer, brace->start,
                          "Turtle has no graph blocks: use --input-format trig");

    Tokens name = framer_tokens(framer);
    if (name.count && name.items[0].kind == TOKEN_GRAPH)
        name = (Tokens){name.items + 1, name.count - 1};
    if (name.count && token_is_node(name.items[0].kind))
        name.count = 1;
    else if (!name.count || unit->kind == STATEMENT_BAD)
        return WEIR_OK;
    TRY(framer_noting_fault(framer, triple_reader_read_node(framer->reader, name, &unit->graph)));
    buffer_clear(&framer->graph_name);
    buffer_append(&framer->graph_name, unit->graph.text);
    unit->graph.text = buffer_text(&framer->graph_name);
    return buffer_status(&framer->graph_name);
}

WeirStatus framer_end_unclosed_block(Framer *framer)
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
    framer_note_fault(framer, MAX(mark.previous_end, unit->start),
                      "the block is not closed: add '}'");
    framer->list.quads.count = mark.quad_count;
    framer_go_back(framer, &mark);
    return framer_end_unit(framer, mark.previous_end);
}
