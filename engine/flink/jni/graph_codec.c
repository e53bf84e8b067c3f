/* A parsed event as bytes, for the network and for checkpoints. A change here needs a new
 * STATE_FORMAT in QueryOperator.java.
 *
 * The graph's name comes first, and then three terms a triple. A term is a tag and its strings. A
 * string is its length, seven bits a byte, its bytes and a NUL, so decoding need copy nothing. */
#include "bridge.h"

#include <string.h>

enum {
    KIND_BITS = 3,
    HAS_DATATYPE = 4,
    HAS_LANGUAGE = 8,
    SAME_SUBJECT = 16 /* as in the triple before; no string follows */
};

static void put_string(Bytes *out, const char *text, size_t length)
{
    unsigned char digits[10];
    size_t count = 0;
    size_t rest = length;
    for (; rest >= 0x80; rest >>= 7)
        digits[count++] = (unsigned char)(rest | 0x80);
    digits[count++] = (unsigned char)rest;
    bytes_append(out, digits, count);
    bytes_append(out, text, length + 1);
}

static void put_term(Bytes *out, WeirTerm term)
{
    char tag =
        (char)(term.kind | (term.datatype ? HAS_DATATYPE : 0) | (term.language ? HAS_LANGUAGE : 0));
    bytes_append(out, &tag, 1);
    if (term.kind != WEIR_UNBOUND)
        put_string(out, term.text, term.length);
    if (term.datatype)
        put_string(out, term.datatype, strlen(term.datatype));
    if (term.language)
        put_string(out, term.language, strlen(term.language));
}

void graph_encode(Bytes *out, const WeirGraph *graph)
{
    put_term(out, weir_graph_name(graph));
    WeirTerm subject = {0};
    for (size_t i = 0, size = weir_graph_size(graph); i < size; i++) {
        WeirTriple triple = weir_graph_triple(graph, i);
        if (i && subject.kind == triple.subject.kind && subject.length == triple.subject.length &&
            !memcmp(subject.text, triple.subject.text, subject.length))
            bytes_append(out, &(char){SAME_SUBJECT}, 1);
        else
            put_term(out, subject = triple.subject);
        put_term(out, triple.predicate);
        put_term(out, triple.object);
    }
}

typedef struct {
    const unsigned char *next;
    const unsigned char *end;
} Cursor;

static bool take_string(Cursor *cursor, const char **text, size_t *length)
{
    *length = 0;
    for (unsigned shift = 0, digit = 0x80; digit & 0x80; shift += 7) {
        if (cursor->next == cursor->end || shift > 28)
            return false;
        digit = *cursor->next++;
        *length |= (size_t)(digit & 0x7F) << shift;
    }
    if (*length >= (size_t)(cursor->end - cursor->next) || cursor->next[*length])
        return false;
    *text = (const char *)cursor->next;
    cursor->next += *length + 1;
    return true;
}

static bool take_term(Cursor *cursor, WeirTerm *term)
{
    if (cursor->next == cursor->end)
        return false;
    unsigned tag = *cursor->next++;
    if (tag == SAME_SUBJECT)
        return true;
    size_t length = 0;
    *term = (WeirTerm){.kind = (WeirTermKind)(tag & KIND_BITS)};
    return (term->kind == WEIR_UNBOUND || take_string(cursor, &term->text, &term->length)) &&
           (!(tag & HAS_DATATYPE) || take_string(cursor, &term->datatype, &length)) &&
           (!(tag & HAS_LANGUAGE) || take_string(cursor, &term->language, &length));
}

WeirStatus graph_decode(WeirGraph *graph, const char *bytes, size_t length)
{
    Cursor cursor = {(const unsigned char *)bytes, (const unsigned char *)bytes + length};
    WeirTerm name = {0};
    weir_graph_clear(graph);
    WeirStatus status = take_term(&cursor, &name) ? WEIR_OK : WEIR_BAD_DATA;
    if (status == WEIR_OK && name.kind != WEIR_UNBOUND)
        status = weir_graph_set_name(graph, name);
    WeirTriple triple = {0};
    while (status == WEIR_OK && cursor.next < cursor.end) {
        if (!take_term(&cursor, &triple.subject) || !take_term(&cursor, &triple.predicate) ||
            !take_term(&cursor, &triple.object))
            return WEIR_BAD_DATA;
        status = weir_graph_add(graph, triple.subject, triple.predicate, triple.object);
    }
    return status;
}

void graph_reject(Bytes *out, const char *reason, const WeirGraph *graph, WeirTime time)
{
    bytes_append_string(out, reason);
    WeirWriter *writer = weir_writer_new(WEIR_FORMAT_NQUADS, bytes_write, out);
    if (!writer || weir_writer_write_event(writer, graph, time) != WEIR_OK)
        out->failed = true;
    weir_writer_free(writer);
}
