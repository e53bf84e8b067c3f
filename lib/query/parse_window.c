/* What RSP-QL adds to SPARQL, in each dialect: REGISTER, window clauses and window blocks. */
#include "query/parser.h"

static void next_word(Parser *parser)
{
    parser->previous = parser->token;
    parser->token = query_lexer_next_in_window(&parser->lexer);
}

static bool accept_word(Parser *parser, const char *word)
{
    bool found = parser_at(parser, word);
    if (found)
        next_word(parser);
    return found;
}

/* The length of the words after the current one that go on with a duration: "10 s", "1h 30m". */
static Text take_duration_words(Parser *parser)
{
    Text text = parser->token.written;
    size_t words_left = 16;
    for (next_word(parser); parser->token.kind == TOKEN_WORD && words_left--; next_word(parser)) {
        Text word = parser->token.written;
        Text longer = {text.bytes, (size_t)(word.bytes + word.length - text.bytes)};
        int64_t unused = 0;
        if (!is_digit(word.bytes[0]) && duration_parse(longer, &unused))
            break;
        text = longer;
    }
    return text;
}

static int64_t parse_duration(Parser *parser)
{
    Place place = parser->token.place;
    if (parser->token.kind != TOKEN_WORD)
        parser_expected(parser, "a duration such as PT10S or 500ms");
    Text text = take_duration_words(parser);
    Number bare;
    if (is_digit(text.bytes[0]) && number_parse(text, TYPE_INTEGER, &bare) && bare.exact &&
        bare.exact <= WEIR_TIME_MAX) {
        parser_warn(parser, place, "%.*s has no unit; taking milliseconds", TEXT_SHOWN(text));
        return (int64_t)bare.exact;
    }
    int64_t duration_ms = 0;
    const char *fault = duration_parse(text, &duration_ms);
    if (fault)
        FAIL_AT(parser, place, "'%.*s': %s", TEXT_SHOWN(text), fault);
    return duration_ms;
}

/* A duration or, with `counts`, a number, that follows the keyword just read. */
static int64_t parse_size(Parser *parser, bool counts)
{
    Token keyword = parser->previous;
    Place place = parser->token.place;
    Number number = integer_number(0);
    if (!counts) {
        number.exact = parse_duration(parser);
    } else if (parser->token.kind == TOKEN_WORD &&
               number_parse(parser->token.value, TYPE_INTEGER, &number) &&
               number.exact <= WEIR_TIME_MAX) {
        next_word(parser);
    } else {
        parser_expected(parser, "a whole number");
    }
    if (number.exact <= 0)
        FAIL_AT(parser, place, "%.*s must be more than zero", TEXT_SHOWN(keyword.written));
    return (int64_t)number.exact;
}

static WeirTime parse_origin(Parser *parser)
{
    Moment moment;
    if (!moment_parse(parser->token.value, TYPE_DATE_TIME, &moment) &&
        !moment_parse(parser->token.value, TYPE_DATE, &moment))
        return parse_duration(parser);
    Int128 per_ms = DECIMAL_ONE / 1000;
    Int128 seconds = moment_utc_seconds(moment);
    Int128 time = seconds / per_ms - (seconds % per_ms < 0);
    if (time < WEIR_TIME_MIN || time > WEIR_TIME_MAX)
        FAIL_AT(parser, parser->token.place, "T0 is too far from 1970");
    next_word(parser);
    if (accept_word(parser, "^^"))
        next_word(parser); /* the datatype adds nothing */
    return (WeirTime)time;
}

/* Leaves the step 0 where none is written. */
static void parse_shape(Parser *parser, WindowSpec *spec)
{
    if (accept_word(parser, "NOW")) {
        *spec = (WindowSpec){
            .range = 1, .step = 1, .policies = REPORT_ON_CONTENT_CHANGE | REPORT_NON_EMPTY_CONTENT};
        return;
    }
    bool has_range = accept_word(parser, "RANGE");
    if (accept_word(parser, "ELEMENTS"))
        spec->shape = SHAPE_ELEMENTS;
    else if (accept_word(parser, "TRIPLES"))
        spec->shape = SHAPE_PARTS;
    else if (!has_range && accept_word(parser, "SESSION"))
        spec->shape = SHAPE_SESSION;
    else if (accept_word(parser, "ALL"))
        spec->shape = SHAPE_ALL;
    else if (!has_range && !accept_word(parser, "TUMBLING") && !accept_word(parser, "SLIDING"))
        parser_expected(parser, "RANGE, ELEMENTS, TRIPLES, SESSION, ALL or NOW");
    if (spec->shape != SHAPE_ALL)
        spec->range = parse_size(parser, spec_counts(spec));
    if (spec->shape == SHAPE_SESSION)
        return;

    accept_word(parser, ",");
    if (accept_word(parser, "STEP") || accept_word(parser, "SLIDE"))
        spec->step = parse_size(parser, spec_counts(spec));
    else if (accept_word(parser, "TUMBLING"))
        spec->step = spec->range;
    if (spec->shape == SHAPE_RANGE && accept_word(parser, "T0"))
        spec->origin = parse_origin(parser);
}

static void parse_policy(Parser *parser, WindowSpec *spec)
{
    if (accept_word(parser, "ON_WINDOW_CLOSE")) {
        spec->policies |= REPORT_ON_WINDOW_CLOSE;
    } else if (accept_word(parser, "ON_CONTENT_CHANGE")) {
        spec->policies |= REPORT_ON_CONTENT_CHANGE;
    } else if (accept_word(parser, "NON_EMPTY_CONTENT")) {
        spec->policies |= REPORT_NON_EMPTY_CONTENT;
    } else if (accept_word(parser, "PERIODIC")) {
        spec->policies |= REPORT_PERIODIC;
        spec->period_ms = parse_size(parser, false);
    } else {
        parser_expected(parser,
                        "ON_WINDOW_CLOSE, ON_CONTENT_CHANGE, PERIODIC or NON_EMPTY_CONTENT");
    }
}

static void parse_report_and_tick(Parser *parser, WindowSpec *spec)
{
    if (accept_word(parser, "REPORT")) {
        do
            parse_policy(parser, spec);
        while (accept_word(parser, "AND"));
    }
    if (!accept_word(parser, "TICK") || accept_word(parser, "TIME_DRIVEN"))
        return;
    if (accept_word(parser, "TUPLE_DRIVEN"))
        spec->batch = 1;
    else if (accept_word(parser, "BATCH_DRIVEN"))
        spec->batch = parse_size(parser, true);
    else
        parser_expected(parser, "TIME_DRIVEN, TUPLE_DRIVEN or BATCH_DRIVEN");
}

static WindowSpec parse_window(Parser *parser, Dialect dialect)
{
    WindowSpec spec = {0};
    if (!parser_at(parser, "["))
        parser_expected(parser, "a window such as [RANGE PT10S STEP PT1S]");
    next_word(parser);
    parse_shape(parser, &spec);
    parse_report_and_tick(parser, &spec);
    parser_expect(parser, "]");

    parser->dialect = MAX(parser->dialect, dialect);
    if (dialect == DIALECT_CQELS && !spec.policies)
        spec.policies = REPORT_ON_CONTENT_CHANGE;
    if (dialect != DIALECT_RSP_QL)
        spec.policies |= REPORT_NON_EMPTY_CONTENT;
    if (!(spec.policies & ~(unsigned)REPORT_NON_EMPTY_CONTENT))
        spec.policies |= REPORT_ON_WINDOW_CLOSE;
    if (!(spec.policies & REPORT_ON_CONTENT_CHANGE))
        spec.batch = 0;
    if (parser->computed_every_ms && spec.shape == SHAPE_RANGE && !spec.step)
        spec.step = parser->computed_every_ms;
    else if (parser->computed_every_ms && parser->computed_every_ms != spec.step)
        parser_warn(parser, parser->previous.place,
                    "this window reports at its own step, whatever COMPUTED EVERY says");
    if (!spec.step && spec.shape != SHAPE_SESSION && spec.shape != SHAPE_ALL)
        spec.step = dialect == DIALECT_CQELS ? 1 : spec.range;
    return spec;
}

static void add_window(Parser *parser, WindowClause window)
{
    if (window.name && query_find_window(parser->query, window.name) != SIZE_MAX)
        FAIL_AT(parser, window.place, "there are two windows named <%s>: rename one",
                term_string(window.name).bytes);
    if (parser->query->windows.count == MAX_WINDOWS)
        workspace_fail(parser->workspace, WEIR_LIMIT, window.place,
                       "the query has more than %d windows: split it", MAX_WINDOWS);
    LIST_PUSH(parser->workspace, &parser->query->windows, window);
}

static void parse_window_clause(Parser *parser, bool named, Place place)
{
    WindowClause window = {.place = place};
    if (!parser_at(parser, "ON"))
        window.name = parse_name(parser);
    parser_expect(parser, "ON");
    parser_accept(parser, "STREAM");
    window.stream = parse_name(parser);
    window.spec = parse_window(parser, DIALECT_RSP_QL);
    if (!window.name && parser_accept(parser, "AS"))
        window.name = parse_name(parser);
    if (named && !window.name)
        FAIL_AT(parser, place, "this window has no name: write FROM NAMED WINDOW <name> ON");
    add_window(parser, window);
}

void parse_from_clauses(Parser *parser)
{
    while (parser_accept(parser, "FROM")) {
        Place place = parser->previous.place;
        bool named = parser_accept(parser, "NAMED");
        if (parser_accept(parser, "WINDOW")) {
            parse_window_clause(parser, named, place);
        } else if (parser_accept(parser, "STREAM")) {
            WindowClause window = {.stream = parse_name(parser), .place = place};
            window.spec = parse_window(parser, DIALECT_C_SPARQL);
            if (named)
                LIST_PUSH(parser->workspace, &parser->named_streams, parser->query->windows.count);
            add_window(parser, window);
        } else {
            LIST_PUSH(parser->workspace, &parser->query->from,
                      (FromClause){parse_iri(parser), named, place});
        }
    }
}

Term parse_stream_block_window(Parser *parser)
{
    WindowClause window = {.place = parser->previous.place};
    if (parser->token.kind == TOKEN_VAR)
        FAIL_AT(parser, parser->token.place,
                "STREAM takes an IRI: for several streams, declare named windows and write "
                "WINDOW ?%.*s",
                TEXT_SHOWN(parser->token.value));
    window.stream = parse_name(parser);
    window.spec = parse_window(parser, DIALECT_CQELS);
    Error name;
    error_set(&name, WEIR_OK, "urn:weir:window:%zu", parser->query->windows.count + 1);
    window.name = parser_constant(parser, name.message);
    add_window(parser, window);
    return window.name;
}

bool parse_r2s(Parser *parser)
{
    static const char *const keywords[] = {
        [WEIR_RSTREAM] = "RSTREAM", [WEIR_ISTREAM] = "ISTREAM", [WEIR_DSTREAM] = "DSTREAM"};
    for (WeirR2S r2s = WEIR_RSTREAM; r2s <= WEIR_DSTREAM; r2s++) {
        if (!parser_accept(parser, keywords[r2s]))
            continue;
        if (parser->has_r2s && parser->query->r2s != r2s)
            FAIL_AT(parser, parser->previous.place, "REGISTER says %s already: keep one of the two",
                    keywords[parser->query->r2s]);
        parser->query->r2s = r2s;
        return parser->has_r2s = true;
    }
    return false;
}

static bool continues_name(const Token *token, Text name)
{
    return token->written.bytes == name.bytes + name.length &&
           (token->kind == TOKEN_WORD || token->kind >= TOKEN_INTEGER || token_is(token, "-") ||
            token_is(token, "."));
}

/* C-SPARQL's names are bare words, such as Q1-5. */
static Term parse_query_name(Parser *parser)
{
    TokenKind kind = parser->token.kind;
    if ((kind != TOKEN_WORD && kind < TOKEN_INTEGER) || parser_at(parser, "AS"))
        return parse_name(parser);
    Text name = parser->token.written;
    for (parser_advance(parser); continues_name(&parser->token, name); parser_advance(parser))
        name.length += parser->token.written.length;
    return parser_hold(parser, intern_iri(parser->query->terms.dictionary, name));
}

void parse_register(Parser *parser)
{
    if (!parser_accept(parser, "REGISTER"))
        return;
    if (!parse_r2s(parser) && !parser_accept(parser, "QUERY") && !parser_accept(parser, "STREAM"))
        parser_expected(parser, "RSTREAM, ISTREAM or DSTREAM");
    parser->query->name = parse_query_name(parser);
    if (parser_accept(parser, "COMPUTED")) {
        if (!accept_word(parser, "EVERY"))
            parser_expected(parser, "EVERY");
        parser->computed_every_ms = parse_size(parser, false);
    }
    parser_expect(parser, "AS");
}
