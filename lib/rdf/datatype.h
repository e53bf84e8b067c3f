/* The datatypes whose values Weir knows. */
#ifndef RDF_DATATYPE_H
#define RDF_DATATYPE_H

#include "base/text.h"

typedef enum {
    TYPE_NONE, /* not a literal */
    TYPE_OTHER,
    TYPE_STRING,
    TYPE_LANG_STRING,
    TYPE_BOOLEAN,
    /* The numeric types, in the order of promotion, and then those derived from xsd:integer. */
    TYPE_INTEGER,
    TYPE_DECIMAL,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_LONG,
    TYPE_INT,
    TYPE_SHORT,
    TYPE_BYTE,
    TYPE_NON_NEGATIVE_INTEGER,
    TYPE_POSITIVE_INTEGER,
    TYPE_NON_POSITIVE_INTEGER,
    TYPE_NEGATIVE_INTEGER,
    TYPE_UNSIGNED_LONG,
    TYPE_UNSIGNED_INT,
    TYPE_UNSIGNED_SHORT,
    TYPE_UNSIGNED_BYTE,
    TYPE_DATE_TIME,
    TYPE_DATE_TIME_STAMP,
    TYPE_DATE,
    TYPE_TIME,
    TYPE_DURATION,
    TYPE_DAY_TIME_DURATION,
    TYPE_YEAR_MONTH_DURATION,
    TYPE_COUNT
} Datatype;

/* TYPE_OTHER for an IRI that is none of these. */
Datatype datatype_of_iri(Text iri);

/* It ends in a NUL. Empty for TYPE_NONE and TYPE_OTHER. */
Text datatype_iri(Datatype type);

static inline bool datatype_is_numeric(Datatype type)
{
    return type >= TYPE_INTEGER && type <= TYPE_UNSIGNED_BYTE;
}

static inline bool datatype_is_moment(Datatype type)
{
    return type >= TYPE_DATE_TIME && type <= TYPE_TIME;
}

static inline bool datatype_is_duration(Datatype type)
{
    return type >= TYPE_DURATION && type <= TYPE_YEAR_MONTH_DURATION;
}

#endif
