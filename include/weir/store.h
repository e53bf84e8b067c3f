/* A store keeps a value under each pair of an aggregate id and a record id, and changes it only by
 * compare-and-swap, so that workers who share it lose no update.
 *
 * One thread at a time may use a handle: give each worker its own, on the same file. */
#ifndef WEIR_STORE_H
#define WEIR_STORE_H

#include <weir/status.h>

WEIR_BEGIN_DECLS

typedef struct WeirStore WeirStore;

typedef struct {
    const char *aggregate_id;
    const char *record_id;
} WeirKey;

/* With `bytes` NULL it stands for no value at all. */
typedef struct {
    const void *bytes;
    size_t length;
} WeirValue;

/* A store of your own. `get` and `swap` keep the promises of the two calls below. */
typedef struct {
    size_t size; /* sizeof(WeirStoreFuncs) */
    void *data;
    WeirStatus (*get)(void *data, WeirKey key, WeirValue *value);
    WeirStatus (*swap)(void *data, WeirKey key, WeirValue expected, WeirValue value);
    const char *(*error)(void *data); /* may be NULL */
    void (*release)(void *data);      /* may be NULL */
} WeirStoreFuncs;

/* NULL if there is no memory, or no `get` or `swap`. It copies the struct. */
WEIR_API WeirStore *weir_store_new(const WeirStoreFuncs *funcs);

/* A store in an SQLite file on a local disk, which is opened, or made, at the first use. A swap
 * that has returned outlives the process; a power cut may lose the latest ones, but not the file.
 * NULL if there is no memory. */
WEIR_API WeirStore *weir_store_new_sqlite(const char *path);

WEIR_API void weir_store_free(WeirStore *store);

/* Why the last call failed. */
WEIR_API const char *weir_store_error(const WeirStore *store);

/* The value lives until the next get. WEIR_NOT_FOUND, and no value, if the key has none. */
WEIR_API WeirStatus weir_store_get(WeirStore *store, WeirKey key, WeirValue *value);

/* In one step, gives the key `value` if it still has `expected`; else WEIR_CONFLICT. `expected` may
 * be no value, but `value` may not. */
WEIR_API WeirStatus weir_store_swap(WeirStore *store, WeirKey key, WeirValue expected,
                                    WeirValue value);

WEIR_END_DECLS

#endif
