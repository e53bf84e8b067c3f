/* IRIs, literals, variables and blank nodes, and the declarations that they depend on. */
#include "query/parser.h"

#include "rdf/iri.h"
#include "rdf/vocabulary.h"

typedef enum {
    NAME_OF_PREFIX,
    NAME_OF_VARIABLE,
    NAME_OF_BLANK,
    NAME_OF_TEMPLATE_BLANK
} NameKind;

static Dictionary *dictionary_of(const Parser *parser)
{
    return parser->query->terms.dictionary;
}

Term parser_hold(Parser *parser, Term term)
{
    workspace_check(parser->workspace,
                    term ? holds_add(&parser->query->terms, term, 1) : WEIR_NO_MEMORY);
    return term;
}

Term parser_constant(Parser *parser, const char *iri)
{
    return parser_hold(parser, intern_iri(dictionary_of(parser), text_of(iri)));
}

/* Where a name's index plus one is kept: 0 for a new name. It is valid until the next call. */
static size_t *look_up(Parser *parser, NameKind kind, Text name)
{
    Term key[] = {kind, intern_typed(dictionary_of(parser), name, TYPE_STRING)};
    EntryId id = key[1] ? table_add(&parser->names, key) : 0;
    workspace_check(parser->workspace, id ? WEIR_OK : WEIR_NO_MEMORY);
    return table_value(&parser->names, id);
}

static Text scratch_text(Parser *parser)
{
    workspace_check(parser->workspace, buffer_status(&parser->scratch));
    parser->iri_bytes += parser->scratch.length;
    if (parser->iri_bytes / MAX_IRI_EXPANSION > parser->options->max_bytes)
        workspace_fail(parser->workspace, WEIR_LIMIT, parser->token.place,
                       "written out, the query's IRIs are more than %d times the size limit: "
                       "shorten its prefixes, or raise --max-query-size",
                       MAX_IRI_EXPANSION);
    return buffer_text(&parser->scratch);
}

static Text resolve(Parser *parser, Text reference)
{
    buffer_clear(&parser->scratch);
    iri_resolve(&parser->scratch, text_of(parser->query->base), reference);
    return scratch_text(parser);
}

static void declare_prefix(Parser *parser, Text name, Text iri)
{
    Prefix prefix = {workspace_string(parser->workspace, name),
                     workspace_string(parser->workspace, iri)};
    size_t *index = look_up(parser, NAME_OF_PREFIX, name);
    if (!*index) {
        LIST_PUSH(parser->workspace, &parser->query->prefixes, prefix);
        *index = parser->query->prefixes.count;
    }
    parser->query->prefixes.items[*index - 1] = prefix;
}

static Text expect_iri_reference(Parser *parser)
{
    if (parser->token.kind != TOKEN_IRI)
        parser_expected(parser, "an IRI in <>");
    parser_advance(parser);
    return resolve(parser, parser->previous.value);
}

void parse_prologue(Parser *parser)
{
    for (;;) {
        if (parser_accept(parser, "BASE")) {
            parser->query->base = workspace_string(parser->workspace, expect_iri_reference(parser));
            parser->has_base = true;
        } else if (parser_accept(parser, "PREFIX")) {
            Token name = parser->token;
            if (name.kind != TOKEN_PREFIXED_NAME || name.value.length)
                parser_expected(parser, "a prefix such as ex:");
            parser_advance(parser);
            declare_prefix(parser, name.prefix, expect_iri_reference(parser));
        } else {
            return;
        }
    }
}

static const char *namespace_of(Parser *parser, const Token *token)
{
    static const Prefix usual[] = {
        {"rdf", NS_RDF}, {"rdfs", NS_RDFS}, {"xsd", NS_XSD}, {"owl", NS_OWL}};
    size_t index = *look_up(parser, NAME_OF_PREFIX, token->prefix);
    if (index)
        return parser->query->prefixes.items[index - 1].iri;
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (text_equal(token->prefix, text_of(usual[i].name))) {
            parser_warn(parser, token->place, "the prefix %s: is not declared; taking <%s>",
                        usual[i].name, usual[i].iri);
            declare_prefix(parser, token->prefix, text_of(usual[i].iri));
            return usual[i].iri;
        }
    }
    FAIL_AT(parser, token->place, "the prefix %.*s: is not declared: add PREFIX %.*s: <...>",
            TEXT_SHOWN(token->prefix), TEXT_SHOWN(token->prefix));
}

bool parser_at_iri(const Parser *parser)
{
    return parser->token.kind == TOKEN_IRI || parser->token.kind == TOKEN_PREFIXED_NAME;
}

Term parse_iri(Parser *parser)
{
    if (!parser_at_iri(parser))
        parser_expected(parser, "an IRI");
    if (parser->token.kind == TOKEN_IRI) {
        resolve(parser, parser->token.value);
    } else {
        buffer_clear(&parser->scratch);
        buffer_puts(&parser->scratch, namespace_of(parser, &parser->token));
        buffer_append(&parser->scratch, parser->token.value);
    }
    Term iri = parser_hold(parser, intern_iri(dictionary_of(parser), scratch_text(parser)));
    parser_advance(parser);
    return iri;
}

Term parse_name(Parser *parser)
{
    const Token *token = &parser->token;
    bool as_written =
        token->kind == TOKEN_IRI && !parser->has_base && !text_starts_with(token->value, TEXT("/"));
    if (!as_written)
        return parse_iri(parser);
    parser_advance(parser);
    return parser_hold(parser, intern_iri(dictionary_of(parser), parser->previous.value));
}

bool parser_at_literal(const Parser *parser)
{
    TokenKind kind = parser->token.kind;
    return kind == TOKEN_STRING || kind >= TOKEN_INTEGER || parser_at(parser, "true") ||
           parser_at(parser, "false");
}

Term parse_literal(Parser *parser)
{
    static const Datatype types[] = {[TOKEN_STRING] = TYPE_STRING,
                                     [TOKEN_INTEGER] = TYPE_INTEGER,
                                     [TOKEN_DECIMAL] = TYPE_DECIMAL,
                                     [TOKEN_DOUBLE] = TYPE_DOUBLE};
    Dictionary *dictionary = dictionary_of(parser);
    Token token = parser->token;
    parser_advance(parser);
    if (token.kind == TOKEN_WORD)
        return boolean_term(token_is(&token, "true"));
    if (token.kind == TOKEN_STRING && parser->token.kind == TOKEN_LANGUAGE) {
        parser_advance(parser);
        return parser_hold(parser,
                           intern_language_string(dictionary, token.value, parser->previous.value));
    }
    if (token.kind == TOKEN_STRING && parser_accept(parser, "^^"))
        return parser_hold(parser,
                           intern_literal(dictionary, token.value, term_string(parse_iri(parser))));
    return parser_hold(parser, intern_typed(dictionary, token.value, types[token.kind]));
}

static Var new_variable(Parser *parser, Text name, bool is_blank)
{
    Query *query = parser->query;
    if (query->variables.count == MAX_VARIABLES)
        workspace_fail(parser->workspace, WEIR_LIMIT, parser->token.place,
                       "the query has more than %d variables and blank nodes: split it",
                       MAX_VARIABLES);
    LIST_PUSH(parser->workspace, &query->variables,
              (Variable){workspace_string(parser->workspace, name), is_blank});
    LIST_PUSH(parser->workspace, &parser->uses, (VariableUse){.block = parser->block});
    return (Var)(query->variables.count - 1);
}

static Var find_variable(Parser *parser, NameKind kind, Text name)
{
    size_t *index = look_up(parser, kind, name);
    if (!*index)
        *index = (size_t)new_variable(parser, name, kind != NAME_OF_VARIABLE) + 1;
    return (Var)(*index - 1);
}

Var parser_variable(Parser *parser, Text name)
{
    return find_variable(parser, NAME_OF_VARIABLE, name);
}

static Var named_variable(Parser *parser, NameKind kind)
{
    Var var = find_variable(parser, kind, parser->token.value);
    if (kind == NAME_OF_BLANK && parser->uses.items[var].block != parser->block)
        FAIL_AT(parser, parser->token.place,
                "_:%.*s is used in two basic graph patterns: make it a variable",
                TEXT_SHOWN(parser->token.value));
    parser_advance(parser);
    return var;
}

Var parse_var(Parser *parser)
{
    if (parser->token.kind != TOKEN_VAR)
        parser_expected(parser, "a variable");
    return named_variable(parser, NAME_OF_VARIABLE);
}

Slot parser_new_blank(Parser *parser)
{
    return (Slot){.var = new_variable(parser, TEXT(""), true)};
}

Slot parse_var_or_iri(Parser *parser)
{
    if (parser_at_iri(parser))
        return (Slot){.term = parse_iri(parser)};
    if (parser->token.kind != TOKEN_VAR)
        parser_expected(parser, "a variable or an IRI");
    return (Slot){.var = parse_var(parser)};
}

Slot parse_var_or_term(Parser *parser, const char *what)
{
    if (parser->token.kind == TOKEN_BLANK_LABEL)
        return (Slot){.var = named_variable(parser, parser->in_template ? NAME_OF_TEMPLATE_BLANK
                                                                        : NAME_OF_BLANK)};
    if (parser_at_literal(parser))
        return (Slot){.term = parse_literal(parser)};
    if (parser->token.kind != TOKEN_VAR && !parser_at_iri(parser))
        parser_expected(parser, what);
    return parse_var_or_iri(parser);
}
