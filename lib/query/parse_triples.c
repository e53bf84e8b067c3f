/* Triple patterns with their abbreviations, and property paths. */
#include "query/parser.h"

#include "rdf/vocabulary.h"

typedef struct {
    Parser *parser;
    Patterns *into;
    bool with_paths;
} Triples;

/* A predicate: `path`, or else `slot`. */
typedef struct {
    Slot slot;
    Path *path;
} Verb;

void parser_count_pattern(Parser *parser)
{
    if (++parser->pattern_count > MAX_PATTERNS)
        workspace_fail(parser->workspace, WEIR_LIMIT, parser->token.place,
                       "the query has more than %d patterns, aggregates and keys: split it, or use "
                       "VALUES",
                       MAX_PATTERNS);
}

Pattern *parser_new_pattern(Parser *parser, PatternKind kind)
{
    parser_count_pattern(parser);
    Pattern *pattern = NEW(parser->workspace, Pattern);
    pattern->kind = kind;
    pattern->place = parser->token.place;
    return pattern;
}

static Path *new_path(Parser *parser, PathKind kind, Path *first)
{
    Path *path = NEW(parser->workspace, Path);
    path->kind = kind;
    if (first)
        LIST_PUSH(parser->workspace, &path->parts, first);
    return path;
}

/* The one keyword whose case matters. */
static bool at_a(const Parser *parser)
{
    return parser->token.kind == TOKEN_WORD && text_equal(parser->token.value, TEXT("a"));
}

static Term parse_predicate_iri(Parser *parser)
{
    if (parser_at_iri(parser))
        return parse_iri(parser);
    if (!at_a(parser))
        parser_expected(parser, "a predicate");
    parser_advance(parser);
    return parser_constant(parser, NS_RDF "type");
}

static Path *parse_link(Parser *parser)
{
    Path *link = new_path(parser, PATH_LINK, NULL);
    link->iri = parse_predicate_iri(parser);
    return link;
}

static Path *parse_negated_set(Parser *parser)
{
    Path *set = new_path(parser, PATH_NEGATED, NULL);
    bool listed = parser_accept(parser, "(");
    if (listed && parser_accept(parser, ")"))
        return set;
    do {
        bool inverse = parser_accept(parser, "^");
        Path *link = parse_link(parser);
        LIST_PUSH(parser->workspace, &set->parts,
                  inverse ? new_path(parser, PATH_INVERSE, link) : link);
    } while (listed && parser_accept(parser, "|"));
    if (listed)
        parser_expect(parser, ")");
    return set;
}

static Path *parse_path(Parser *parser);

static Path *parse_path_element(Parser *parser)
{
    bool inverse = parser_accept(parser, "^");
    Path *path = NULL;
    if (parser_accept(parser, "!")) {
        path = parse_negated_set(parser);
    } else if (parser_accept(parser, "(")) {
        parser_enter(parser);
        path = parse_path(parser);
        parser_expect(parser, ")");
        parser_leave(parser);
    } else {
        path = parse_link(parser);
    }

    if (parser_accept(parser, "*"))
        path = new_path(parser, PATH_ZERO_OR_MORE, path);
    else if (parser_accept(parser, "+"))
        path = new_path(parser, PATH_ONE_OR_MORE, path);
    else if (parser_accept(parser, "?"))
        path = new_path(parser, PATH_ZERO_OR_ONE, path);
    return inverse ? new_path(parser, PATH_INVERSE, path) : path;
}

static Path *parse_path_list(Parser *parser, PathKind kind, const char *separator,
                             Path *(*parse_part)(Parser *))
{
    Path *first = parse_part(parser);
    if (!parser_at(parser, separator))
        return first;
    Path *list = new_path(parser, kind, first);
    while (parser_accept(parser, separator)) {
        parser_count_pattern(parser);
        LIST_PUSH(parser->workspace, &list->parts, parse_part(parser));
    }
    return list;
}

static Path *parse_path_sequence(Parser *parser)
{
    return parse_path_list(parser, PATH_SEQUENCE, "/", parse_path_element);
}

static Path *parse_path(Parser *parser)
{
    return parse_path_list(parser, PATH_ALTERNATIVE, "|", parse_path_sequence);
}

static bool at_verb(const Triples *triples)
{
    const Parser *parser = triples->parser;
    return parser->token.kind == TOKEN_VAR || parser_at_iri(parser) || at_a(parser) ||
           (triples->with_paths &&
            (parser_at(parser, "^") || parser_at(parser, "!") || parser_at(parser, "(")));
}

static Verb parse_verb(const Triples *triples)
{
    Parser *parser = triples->parser;
    if (parser->token.kind == TOKEN_VAR)
        return (Verb){.slot = {.var = parse_var(parser)}};
    if (!triples->with_paths)
        return (Verb){.slot = {.term = parse_predicate_iri(parser)}};
    Path *path = parse_path(parser);
    return path->kind == PATH_LINK ? (Verb){.slot = {.term = path->iri}} : (Verb){.path = path};
}

/* It is added before its object is read, so that triples come in the order written. */
static Pattern *add_triple(const Triples *triples, Slot subject, Verb verb, Place place)
{
    Pattern *triple =
        parser_new_pattern(triples->parser, verb.path ? PATTERN_PATH : PATTERN_TRIPLE);
    triple->place = place;
    triple->subject = subject;
    triple->predicate = verb.slot;
    triple->path = verb.path;
    LIST_PUSH(triples->parser->workspace, triples->into, triple);
    return triple;
}

static Slot parse_node(const Triples *triples, const char *what, bool *has_triples);

static void parse_object(const Triples *triples, Slot subject, Verb verb, Place place)
{
    bool has_triples = false;
    Pattern *triple = add_triple(triples, subject, verb, place);
    triple->object = parse_node(triples, "an object", &has_triples);
}

static void parse_property_list(const Triples *triples, Slot subject)
{
    Parser *parser = triples->parser;
    for (bool more = true; more;) {
        Place place = parser->token.place;
        Verb verb = parse_verb(triples);
        do
            parse_object(triples, subject, verb, place);
        while (parser_accept(parser, ","));
        for (more = false; parser_accept(parser, ";");)
            more = at_verb(triples);
    }
}

static Verb rdf_verb(Parser *parser, const char *iri)
{
    return (Verb){.slot = {.term = parser_constant(parser, iri)}};
}

static Slot parse_collection(const Triples *triples)
{
    Parser *parser = triples->parser;
    Slot nil = {.term = parser_constant(parser, NS_RDF "nil")};
    if (parser_accept(parser, ")"))
        return nil;
    Slot head = parser_new_blank(parser);
    for (Slot cell = head; !cell.term;) {
        Place place = parser->token.place;
        parse_object(triples, cell, rdf_verb(parser, NS_RDF "first"), place);
        Pattern *rest = add_triple(triples, cell, rdf_verb(parser, NS_RDF "rest"), place);
        cell = rest->object = parser_accept(parser, ")") ? nil : parser_new_blank(parser);
    }
    return head;
}

static Slot parse_node(const Triples *triples, const char *what, bool *has_triples)
{
    Parser *parser = triples->parser;
    if (!parser_at(parser, "(") && !parser_at(parser, "["))
        return parse_var_or_term(parser, what);
    size_t before = triples->into->count;
    Slot node;
    parser_enter(parser);
    if (parser_accept(parser, "(")) {
        node = parse_collection(triples);
    } else {
        parser_advance(parser);
        node = parser_new_blank(parser);
        if (!parser_at(parser, "]"))
            parse_property_list(triples, node);
        parser_expect(parser, "]");
    }
    parser_leave(parser);
    *has_triples = triples->into->count > before;
    return node;
}

bool parser_at_triples(const Parser *parser)
{
    TokenKind kind = parser->token.kind;
    return kind == TOKEN_VAR || kind == TOKEN_BLANK_LABEL || parser_at_iri(parser) ||
           parser_at_literal(parser) || parser_at(parser, "(") || parser_at(parser, "[");
}

void parse_triples(Parser *parser, Patterns *into, bool with_paths)
{
    Triples triples = {parser, into, with_paths};
    bool has_triples = false;
    Slot subject = parse_node(&triples, "a subject", &has_triples);
    if (!has_triples || at_verb(&triples))
        parse_property_list(&triples, subject);
}
