#include "io/syntax/names.h"

#include "rdf/iri.h"

typedef struct {
    Buffer name;
    Buffer iri;
} Prefix;

Names names_make(void)
{
    return (Names){.prefixes = table_make(NULL, 1, sizeof(Prefix))};
}

void names_free(Names *names)
{
    FOR_EACH_ENTRY (id, &names->prefixes) {
        Prefix *prefix = table_value(&names->prefixes, id);
        buffer_free(&prefix->name);
        buffer_free(&prefix->iri);
    }
    table_free(&names->prefixes);
    buffer_free(&names->base);
    buffer_free(&names->resolved);
}

static WeirStatus set_text(Buffer *buffer, Text text)
{
    buffer_clear(buffer);
    buffer_append(buffer, text);
    return buffer_status(buffer);
}

/* The prefix, or NULL; and the key that it has or would have. */
static const Prefix *find(const Names *names, Text name, uint64_t *key)
{
    for (*key = hash_text(0, name);; ++*key) {
        EntryId id = table_find(&names->prefixes, key);
        const Prefix *prefix = id ? table_value(&names->prefixes, id) : NULL;
        if (!prefix || text_equal((Text){prefix->name.bytes, prefix->name.length}, name))
            return prefix;
    }
}

WeirStatus names_set_base(Names *names, Text iri)
{
    return set_text(&names->base, iri);
}

WeirStatus names_set_prefix(Names *names, Text name, Text iri)
{
    uint64_t key = 0;
    find(names, name, &key);
    EntryId id = table_add(&names->prefixes, &key);
    if (!id)
        return WEIR_NO_MEMORY;
    Prefix *prefix = table_value(&names->prefixes, id);
    TRY(set_text(&prefix->name, name));
    return set_text(&prefix->iri, iri);
}

Text names_find_prefix(const Names *names, Text name)
{
    uint64_t key = 0;
    const Prefix *prefix = find(names, name, &key);
    return prefix ? (Text){prefix->iri.bytes, prefix->iri.length} : (Text){0};
}

WeirStatus names_resolve(Names *names, Text *iri)
{
    if (iri_has_scheme(*iri))
        return WEIR_OK;
    buffer_clear(&names->resolved);
    iri_resolve(&names->resolved, buffer_text(&names->base), *iri);
    *iri = buffer_text(&names->resolved);
    return buffer_status(&names->resolved);
}
