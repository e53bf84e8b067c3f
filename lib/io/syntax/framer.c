/* Takes the input, and sends each token where it belongs. */
#include "io/syntax/framer.h"

enum {
    PIECE_BYTES = 1 << 16
};

static bool is_too_long(const Framer *framer, Offset end)
{
    return framer->unit.open &&
           end - framer->unit.start > framer->parser.options.max_statement_bytes;
}

static WeirStatus end_directive(Framer *framer, const Token *token)
{
    TRY(ARRAY_PUSH(NULL, &framer->tokens, *token));
    bool is_message = framer->tokens.items[0].kind == TOKEN_MESSAGE;
    framer->unit.kind = is_message ? STATEMENT_MESSAGE : STATEMENT_PREFIX;
    TRY(framer_noting_fault(framer, triple_reader_declare(framer->reader, framer_tokens(framer))));
    return framer_end_unit(framer, token->end);
}

static WeirStatus end_block(Framer *framer, const Token *brace)
{
    framer->last = *brace;
    framer->after_block = true;
    return framer_end_unit(framer, brace->end);
}

static WeirStatus take_in_statement(Framer *framer, const Token *token)
{
    bool in_block = framer->unit.is_block;
    if (framer->tokens.count && framer_may_restart_at(framer, token)) {
        framer->restart = framer_mark_at(framer, token);
        framer->restart_count++;
    }
    Step step = grammar_step(&framer->grammar, token, in_block);
    if (step == STEP_FAULT)
        return framer_recover(framer, token, framer->grammar.fault);
    framer->last = *token;
    switch (step) {
    case STEP_TRIPLES:
        TRY(framer_read_triples(framer));
        return token->kind == TOKEN_DOT ? framer_end_statement(framer, token->end)
                                        : end_block(framer, token);
    case STEP_DIRECTIVE:
        return end_directive(framer, token);
    case STEP_BLOCK:
        return in_block ? framer_end_unclosed_block(framer) : framer_begin_block(framer, token);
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
        framer_begin_statement(framer, token);
        if (in_block && (kind == TOKEN_END || (token_is_directive(kind) && token->starts_line &&
                                               token->indent <= framer->unit.indent)))
            return framer_end_unclosed_block(framer);
        if (in_block && token_is_directive(kind))
            return framer_recover(framer, token,
                                  "a directive cannot be inside a block: move it before");
    }
    if (framer->skipping) {
        /* The token may turn out to belong to the next unit, so its own length does not count. */
        if (is_too_long(framer, token->start))
            TRY(framer_overflow(framer, token->start));
        return framer_skip(framer, token);
    }
    if (!is_too_long(framer, token->end))
        return take_in_statement(framer, token);
    TRY(framer_overflow(framer, token->start));
    framer->last = *token;
    return kind == TOKEN_OPEN_BLOCK || kind == TOKEN_CLOSE_BLOCK ? framer_skip(framer, token)
                                                                 : WEIR_OK;
}

/* Lets go of the input that no open unit or token needs, and of all that is past the limit. */
static WeirStatus drop_input(Framer *framer)
{
    Lexer *lexer = &framer->lexer;
    size_t limit = framer->parser.options.max_statement_bytes;
    bool in_token = lexer->open.kind && lexer->open.kind != TOKEN_COMMENT;
    Offset kept = in_token ? MAX(lexer->open.start, lexer->dropped) : lexer->at;
    if (in_token && (lexer->at - kept > limit || lexer->open.start < lexer->dropped)) {
        if (!framer->in_statement)
            framer_begin_statement(framer, &lexer->open);
        TRY(framer_overflow(framer, lexer->at));
        /* What is left of the token must not pass for the start of a statement. */
        lexer->open.starts_line = false;
        framer->last.kind = TOKEN_NONE;
    } else if (is_too_long(framer, kept)) {
        TRY(framer_overflow(framer, kept));
    }
    if (framer->unit.open)
        kept = framer->unit.start;
    framer_count_up_to(framer, kept);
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
    if (framer->in_statement && framer->skipping && framer_follows_full_stop(framer))
        TRY(framer_end_statement(framer, framer->last.end));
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
