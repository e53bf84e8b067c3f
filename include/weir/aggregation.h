/* Keyed aggregation: each record is checked against a schema, given an id, and reduced into the
 * aggregate that a store keeps under that id. Workers that share a store stay exact. */
#ifndef WEIR_AGGREGATION_H
#define WEIR_AGGREGATION_H

#include <weir/store.h>

WEIR_BEGIN_DECLS

typedef struct WeirAggregation WeirAggregation;

/* A record, and its text, live until the put that brought it returns. */
typedef struct WeirRecord WeirRecord;

typedef enum {
    WEIR_FIELD_TEXT = 0,
    WEIR_FIELD_INTEGER = 1, /* of 64 bits */
    WEIR_FIELD_REAL = 2     /* as xsd:double is written */
} WeirFieldType;

typedef struct {
    const char *name;
    WeirFieldType type;
} WeirField;

typedef struct {
    size_t size; /* sizeof(WeirReducer) */
    void *data;
    const WeirField *fields; /* the schema */
    size_t field_count;
    /* An aggregate is stored as its bytes, so it holds no pointer. It starts zeroed. */
    size_t aggregate_bytes;
    /* The record's id, which must live until the put returns. NULL refuses the record. */
    const char *(*identify)(void *data, WeirRecord *record);
    /* Turns the old aggregate into the new one. It runs again, on a newer aggregate, if another
     * worker came between, so it should change nothing else. */
    WeirStatus (*reduce)(void *data, void *aggregate, WeirRecord *record);
} WeirReducer;

/* NULL if there is no memory. It copies the id and the struct; the store and the fields must
 * outlive it. It belongs to the thread that uses the store. */
WEIR_API WeirAggregation *weir_aggregation_new(WeirStore *store, const char *aggregate_id,
                                               const WeirReducer *reducer);
WEIR_API void weir_aggregation_free(WeirAggregation *aggregation);

/* Why the last call failed: "line 7: the field 'elapsed' must be an integer, not 'soon'". */
WEIR_API const char *weir_aggregation_error(const WeirAggregation *aggregation);

/* Takes a record, a cell for each field. `line` is for messages. WEIR_BAD_DATA if it breaks the
 * schema. A failure changes nothing, and the next record may follow. */
WEIR_API WeirStatus weir_aggregation_put(WeirAggregation *aggregation, const char *const *cells,
                                         size_t count, uint64_t line);

/* The same for one line of CSV, with or without its line end. An empty line is no record. */
WEIR_API WeirStatus weir_aggregation_put_line(WeirAggregation *aggregation, const char *text,
                                              char separator, uint64_t line);

/* Copies an aggregate out of the store. WEIR_NOT_FOUND, and zeros, if no record had that id. */
WEIR_API WeirStatus weir_aggregation_get(WeirAggregation *aggregation, const char *record_id,
                                         void *aggregate);

/* Any field has a text, and an integer is also a real. To ask for anything else, or for a field
 * that the schema lacks, gives "" or 0 and fails the put. */
WEIR_API const char *weir_record_text(WeirRecord *record, const char *field);
WEIR_API int64_t weir_record_integer(WeirRecord *record, const char *field);
WEIR_API double weir_record_real(WeirRecord *record, const char *field);

WEIR_END_DECLS

#endif
