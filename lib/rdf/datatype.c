#include "rdf/datatype.h"

#include "rdf/vocabulary.h"

#define XSD(name) NS_XSD name, sizeof(NS_XSD name) - 1

static const Text IRIS[TYPE_COUNT] = {
    [TYPE_NONE] = {"", 0},
    [TYPE_OTHER] = {"", 0},
    [TYPE_STRING] = {XSD("string")},
    [TYPE_LANG_STRING] = {NS_RDF "langString", sizeof(NS_RDF "langString") - 1},
    [TYPE_BOOLEAN] = {XSD("boolean")},
    [TYPE_INTEGER] = {XSD("integer")},
    [TYPE_DECIMAL] = {XSD("decimal")},
    [TYPE_FLOAT] = {XSD("float")},
    [TYPE_DOUBLE] = {XSD("double")},
    [TYPE_LONG] = {XSD("long")},
    [TYPE_INT] = {XSD("int")},
    [TYPE_SHORT] = {XSD("short")},
    [TYPE_BYTE] = {XSD("byte")},
    [TYPE_NON_NEGATIVE_INTEGER] = {XSD("nonNegativeInteger")},
    [TYPE_POSITIVE_INTEGER] = {XSD("positiveInteger")},
    [TYPE_NON_POSITIVE_INTEGER] = {XSD("nonPositiveInteger")},
    [TYPE_NEGATIVE_INTEGER] = {XSD("negativeInteger")},
    [TYPE_UNSIGNED_LONG] = {XSD("unsignedLong")},
    [TYPE_UNSIGNED_INT] = {XSD("unsignedInt")},
    [TYPE_UNSIGNED_SHORT] = {XSD("unsignedShort")},
    [TYPE_UNSIGNED_BYTE] = {XSD("unsignedByte")},
    [TYPE_DATE_TIME] = {XSD("dateTime")},
    [TYPE_DATE_TIME_STAMP] = {XSD("dateTimeStamp")},
    [TYPE_DATE] = {XSD("date")},
    [TYPE_TIME] = {XSD("time")},
    [TYPE_DURATION] = {XSD("duration")},
    [TYPE_DAY_TIME_DURATION] = {XSD("dayTimeDuration")},
    [TYPE_YEAR_MONTH_DURATION] = {XSD("yearMonthDuration")},
};

static inline bool names(Text iri, Datatype type)
{
    return text_equal(IRIS[type], iri);
}

Datatype datatype_of_iri(Text iri)
{
    /* Streams carry these most, and each has a length of its own. */
    if (names(iri, TYPE_DOUBLE))
        return TYPE_DOUBLE;
    if (names(iri, TYPE_DATE_TIME))
        return TYPE_DATE_TIME;
    if (names(iri, TYPE_INTEGER))
        return TYPE_INTEGER;
    for (Datatype type = TYPE_STRING; type < TYPE_COUNT; type++)
        if (names(iri, type))
            return type;
    return TYPE_OTHER;
}

Text datatype_iri(Datatype type)
{
    return IRIS[type];
}
