#include "query/builtin.h"

#include "rdf/datatype.h"

static const Signature SIGNATURES[] = {
#define X(id, spelling, fewest, most) {spelling, fewest, most},
    BUILTINS(X)
#undef X
        {"a cast", 1, 1},
    {"a function", 0, ANY_NUMBER},
};

const Signature *builtin_signature(Builtin builtin)
{
    return &SIGNATURES[builtin];
}

Builtin builtin_of_keyword(Text keyword)
{
    if (text_equal_ignoring_case(keyword, TEXT("URI")))
        return FN_IRI;
    if (text_equal_ignoring_case(keyword, TEXT("isURI")))
        return FN_IS_IRI;
    for (Builtin builtin = FN_BOUND; !builtin_has_iri(builtin); builtin++)
        if (text_equal_ignoring_case(keyword, text_of(SIGNATURES[builtin].spelling)))
            return builtin;
    return FN_CUSTOM;
}

Builtin builtin_of_iri(Text iri)
{
    for (Builtin builtin = FN_PI; builtin < FN_CAST; builtin++)
        if (text_equal(iri, text_of(SIGNATURES[builtin].spelling)))
            return builtin;
    Datatype type = datatype_of_iri(iri);
    return type == TYPE_OTHER || type == TYPE_LANG_STRING ? FN_CUSTOM : FN_CAST;
}
