/* Printing terms, variables and paths. An IRI costs O(prefixes), a blank node O(variables). */
#include "query/printer.h"

#include "rdf/iri.h"
#include "rdf/vocabulary.h"

/* True for a local name that needs no escape. */
static bool is_plain_name(Text name)
{
    for (size_t i = 0; i < name.length; i++) {
        char c = name.bytes[i];
        if (!is_letter(c) && !is_digit(c) && c != '_' && (c != '-' || i == 0))
            return false;
    }
    return true;
}

/* The longest prefix that leaves a plain name, or NULL. */
static const Prefix *best_prefix(const Query *query, Text iri)
{
    const Prefix *best = NULL;
    for (size_t i = 0; query && i < query->prefixes.count; i++) {
        const Prefix *prefix = &query->prefixes.items[i];
        Text start = text_of(prefix->iri);
        if (text_starts_with(iri, start) && is_plain_name(text_from(iri, start.length)) &&
            (!best || start.length > strlen(best->iri)))
            best = prefix;
    }
    return best;
}

void print_iri(Buffer *out, const Query *query, Text iri)
{
    const Prefix *prefix = best_prefix(query, iri);
    if (prefix) {
        buffer_printf(out, "%s:", prefix->name);
        buffer_append(out, text_from(iri, strlen(prefix->iri)));
        return;
    }
    buffer_put(out, '<');
    for (size_t i = 0; i < iri.length; i++) {
        if (iri_allows(iri.bytes[i]))
            buffer_put(out, iri.bytes[i]);
        else
            buffer_printf(out, "%%%02X", (unsigned)iri.bytes[i]);
    }
    buffer_put(out, '>');
}

static void print_string(Buffer *out, Text text)
{
    static const char meant[] = "\t\n\r\"\\";
    buffer_put(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        uint8_t c = (uint8_t)text.bytes[i];
        const char *escaped = c ? strchr(meant, c) : NULL;
        if (escaped)
            buffer_printf(out, "\\%c", "tnr\"\\"[escaped - meant]);
        else if (c < ' ' || c == 0x7F)
            buffer_printf(out, "\\u%04X", (unsigned)c);
        else
            buffer_put(out, (char)c);
    }
    buffer_put(out, '"');
}

static bool take_one_of(Text *text, const char *characters)
{
    bool found = text->length && text->bytes[0] && strchr(characters, text->bytes[0]);
    *text = text_from(*text, found);
    return found;
}

static bool take_digits(Text *text)
{
    size_t before = text->length;
    while (take_one_of(text, "0123456789"))
        continue;
    return text->length < before;
}

/* The type that the grammar gives `text` without quotes, or TYPE_NONE. */
static Datatype type_when_bare(Text text)
{
    if (text_equal(text, TEXT("true")) || text_equal(text, TEXT("false")))
        return TYPE_BOOLEAN;
    take_one_of(&text, "+-");
    Datatype type = take_digits(&text) ? TYPE_INTEGER : TYPE_NONE;
    if (take_one_of(&text, "."))
        type = take_digits(&text) ? TYPE_DECIMAL : TYPE_NONE;
    if (type != TYPE_NONE && take_one_of(&text, "eE")) {
        take_one_of(&text, "+-");
        type = take_digits(&text) ? TYPE_DOUBLE : TYPE_NONE;
    }
    return text.length ? TYPE_NONE : type;
}

static void print_literal(Buffer *out, const Query *query, Term term)
{
    TermScratch scratch;
    Text text = term_text(term, &scratch);
    Datatype type = term_type(term);
    if (type == type_when_bare(text)) {
        buffer_append(out, text);
        return;
    }
    print_string(out, text);
    if (type == TYPE_LANG_STRING) {
        buffer_put(out, '@');
        buffer_append(out, term_language(term));
    } else if (type != TYPE_STRING) {
        buffer_puts(out, "^^");
        print_iri(out, query, term_datatype_iri(term));
    }
}

void print_term(Buffer *out, const Query *query, Term term)
{
    switch (term_kind(term)) {
    case WEIR_IRI:
        print_iri(out, query, term_string(term));
        break;
    case WEIR_BLANK:
        buffer_puts(out, "_:");
        buffer_append(out, term_string(term));
        break;
    case WEIR_LITERAL:
        print_literal(out, query, term);
        break;
    default:
        buffer_puts(out, "UNDEF");
    }
}

void print_predicate(Buffer *out, const Query *query, Term iri)
{
    if (text_equal(term_string(iri), TEXT(NS_RDF "type")))
        buffer_put(out, 'a');
    else
        print_term(out, query, iri);
}

/* Blank nodes are numbered in the order of their first use, which printing keeps. */
void print_var(Buffer *out, const Query *query, Var var)
{
    if (!query->variables.items[var].is_blank) {
        buffer_printf(out, "?%s", query->variables.items[var].name);
        return;
    }
    size_t number = 0;
    for (Var earlier = 0; earlier <= var; earlier++)
        number += query->variables.items[earlier].is_blank;
    buffer_printf(out, "_:b%zu", number);
}

void print_slot(Buffer *out, const Query *query, Slot slot)
{
    if (slot.term)
        print_term(out, query, slot.term);
    else
        print_var(out, query, slot.var);
}

/* From the loosest to the tightest. */
typedef enum {
    BINDS_AS_ALTERNATIVE,
    BINDS_AS_SEQUENCE,
    BINDS_AS_INVERSE,
    BINDS_AS_REPEAT,
    BINDS_AS_LINK
} PathBinding;

static const struct {
    PathBinding binding;
    const char *before;
    const char *between;
    const char *after;
} PATH_FORMS[] = {
    [PATH_LINK] = {BINDS_AS_LINK, "", "", ""},
    [PATH_INVERSE] = {BINDS_AS_INVERSE, "^", "", ""},
    [PATH_SEQUENCE] = {BINDS_AS_SEQUENCE, "", "/", ""},
    [PATH_ALTERNATIVE] = {BINDS_AS_ALTERNATIVE, "", "|", ""},
    [PATH_ZERO_OR_MORE] = {BINDS_AS_REPEAT, "", "", "*"},
    [PATH_ONE_OR_MORE] = {BINDS_AS_REPEAT, "", "", "+"},
    [PATH_ZERO_OR_ONE] = {BINDS_AS_REPEAT, "", "", "?"},
    [PATH_NEGATED] = {BINDS_AS_LINK, "!(", "|", ")"},
};

void print_path(Buffer *out, const Query *query, const Path *path)
{
    if (path->kind == PATH_LINK)
        print_predicate(out, query, path->iri);
    buffer_puts(out, PATH_FORMS[path->kind].before);
    for (size_t i = 0; i < path->parts.count; i++) {
        const Path *part = path->parts.items[i];
        bool is_looser = path->kind != PATH_NEGATED &&
                         PATH_FORMS[part->kind].binding <= PATH_FORMS[path->kind].binding;
        buffer_puts(out, i ? PATH_FORMS[path->kind].between : "");
        buffer_puts(out, is_looser ? "(" : "");
        print_path(out, query, part);
        buffer_puts(out, is_looser ? ")" : "");
    }
    buffer_puts(out, PATH_FORMS[path->kind].after);
}
