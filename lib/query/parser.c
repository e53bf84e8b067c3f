/* The parser's hold on its tokens, and the query forms. */
#include "query/parser.h"

void parser_advance(Parser *parser)
{
    parser->previous = parser->token;
    parser->token = query_lexer_next(&parser->lexer);
}

bool token_is(const Token *token, const char *word)
{
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) &&
           text_equal_ignoring_case(token->value, text_of(word));
}

bool parser_at(const Parser *parser, const char *word)
{
    return token_is(&parser->token, word);
}

bool parser_accept(Parser *parser, const char *word)
{
    bool found = parser_at(parser, word);
    if (found)
        parser_advance(parser);
    return found;
}

void parser_expected(Parser *parser, const char *what)
{
    const Token *token = &parser->token;
    Text before = parser->previous.written;
    if (token->kind == TOKEN_END)
        FAIL_AT(parser, token->place, "expected %s, but the query ends", what);
    if (!before.length)
        FAIL_AT(parser, token->place, "expected %s, found '%.*s'", what,
                TEXT_SHOWN(token->written));
    FAIL_AT(parser, token->place, "expected %s after '%.*s', found '%.*s'", what,
            TEXT_SHOWN(before), TEXT_SHOWN(token->written));
}

void parser_expect(Parser *parser, const char *word)
{
    if (parser_accept(parser, word))
        return;
    Error quoted;
    error_set(&quoted, WEIR_BAD_QUERY, "'%s'", word);
    parser_expected(parser, quoted.message);
}

void parser_warn(Parser *parser, Place place, const char *format, ...)
{
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    error_vset(&warning, WEIR_OK, place, format, arguments);
    va_end(arguments);
    LIST_PUSH(parser->workspace, &parser->query->warnings,
              workspace_string(parser->workspace, text_of(warning.message)));
}

void parser_enter(Parser *parser)
{
    if (++parser->depth > parser->options->max_nesting)
        workspace_fail(parser->workspace, WEIR_LIMIT, parser->token.place,
                       "the query nests more than %zu deep: flatten it, or raise --max-nesting",
                       parser->options->max_nesting);
}

void parser_leave(Parser *parser)
{
    parser->depth--;
}

/* Projects the variables that CONSTRUCT or DESCRIBE use, once each. */
static void project_slot(Parser *parser, Slot slot, size_t mark)
{
    if (slot.term || parser->query->variables.items[slot.var].is_blank ||
        parser->uses.items[slot.var].mark == mark)
        return;
    parser->uses.items[slot.var].mark = mark;
    LIST_PUSH(parser->workspace, &parser->query->select->projection, (Assignment){.var = slot.var});
}

static void parse_template(Parser *parser, Patterns *triples)
{
    parser_expect(parser, "{");
    while (parser_at_triples(parser)) {
        parse_triples(parser, triples, false);
        if (!parser_accept(parser, "."))
            break;
    }
    parser_expect(parser, "}");
}

static void parse_construct(Parser *parser)
{
    Query *query = parser->query;
    if (parser_at(parser, "{")) {
        parser->in_template = true;
        parse_template(parser, &query->template);
        parser->in_template = false;
        parse_from_clauses(parser);
        parse_where_clause(parser, query->select);
    } else {
        parse_from_clauses(parser);
        parser_expect(parser, "WHERE");
        query->select->where = parser_new_pattern(parser, PATTERN_GROUP);
        parse_template(parser, &query->template);
        query->select->where->parts = query->template;
    }
    size_t mark = parser_new_mark(parser);
    for (size_t i = 0; i < query->template.count; i++) {
        project_slot(parser, query->template.items[i]->subject, mark);
        project_slot(parser, query->template.items[i]->predicate, mark);
        project_slot(parser, query->template.items[i]->object, mark);
    }
}

static void parse_describe(Parser *parser)
{
    Query *query = parser->query;
    query->select->star = parser_accept(parser, "*");
    size_t mark = parser_new_mark(parser);
    while (!query->select->star &&
           (!query->described.count || parser->token.kind == TOKEN_VAR || parser_at_iri(parser))) {
        Slot slot = parse_var_or_iri(parser);
        LIST_PUSH(parser->workspace, &query->described, slot);
        project_slot(parser, slot, mark);
    }
    parse_from_clauses(parser);
    if (parser_at(parser, "WHERE") || parser_at(parser, "{"))
        parse_where_clause(parser, query->select);
    else
        query->select->where = parser_new_pattern(parser, PATTERN_GROUP);
}

static void parse_form(Parser *parser)
{
    Query *query = parser->query;
    if (parser_accept(parser, "CONSTRUCT")) {
        query->form = FORM_CONSTRUCT;
        parse_r2s(parser);
        parse_construct(parser);
    } else if (parser_accept(parser, "DESCRIBE")) {
        query->form = FORM_DESCRIBE;
        parse_r2s(parser);
        parse_describe(parser);
    } else {
        if (parser_accept(parser, "ASK"))
            query->form = FORM_ASK;
        else if (parser_at(parser, "SELECT"))
            parse_select_clause(parser, query->select);
        else
            parser_expected(parser, "SELECT, CONSTRUCT, ASK or DESCRIBE");
        if (query->form == FORM_ASK)
            parse_r2s(parser);
        parse_from_clauses(parser);
        parse_where_clause(parser, query->select);
    }
}

static void parse_query(void *data)
{
    Parser *parser = data;
    Query *query = parser->query;
    if (parser->lexer.rest.length > parser->options->max_bytes)
        workspace_fail(parser->workspace, WEIR_LIMIT, (Place){1, 1},
                       "the query is longer than %zu bytes: shorten it, or raise --max-query-size",
                       parser->options->max_bytes);
    parser->lexer = query_lexer_make(parser->workspace, parser->lexer.rest);
    if (parser->options->base)
        query->base = workspace_string(parser->workspace, text_of(parser->options->base));
    parser_advance(parser);

    parse_prologue(parser);
    parse_register(parser);
    parse_prologue(parser);
    query->select = parser_new_select(parser);
    parse_form(parser);
    parse_modifiers(parser, query->select);
    if (parser_at(parser, "AGGREGATE"))
        FAIL_AT(parser, parser->token.place,
                "early C-SPARQL's AGGREGATE is not supported: write GROUP BY and HAVING");
    if (parser->token.kind != TOKEN_END)
        parser_expected(parser, "the end of the query");

    scope_check_select(parser, query->select);
    if (query->form == FORM_DESCRIBE && query->select->star)
        for (size_t i = 0; i < query->select->projection.count; i++)
            LIST_PUSH(parser->workspace, &query->described,
                      (Slot){.var = query->select->projection.items[i].var});
    dialect_resolve(parser);
}

WeirStatus query_parse(Query *query, Text text, const ParseOptions *options, Error *error)
{
    Memory *memory = query->workspace.memory;
    Parser parser = {.query = query,
                     .workspace = &query->workspace,
                     .options = options,
                     .lexer = {.rest = text},
                     .scratch = {.memory = memory},
                     .names = table_make(memory, 2, sizeof(size_t))};
    WeirStatus status = workspace_run(&query->workspace, error, parse_query, &parser);
    buffer_free(&parser.scratch);
    table_free(&parser.names);
    return status;
}
