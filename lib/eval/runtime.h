/* What one query's evaluation works with, beside its rows. */
#ifndef EVAL_RUNTIME_H
#define EVAL_RUNTIME_H

#include "rdf/dictionary.h"

#include <weir/function.h>

typedef struct {
    Term iri;
    WeirFunction function;
    void *data;
} CustomFunction;

typedef ARRAY(CustomFunction) CustomFunctions;

/* What the built-in functions keep between calls: compiled regular expressions, say. */
typedef struct FunctionCache FunctionCache;

typedef struct {
    Memory *memory;
    Dictionary *dictionary;
    Error *error;
    const char *base; /* for IRI() */

    /* A draw depends on the seed, the instant and the draws before it at that instant. */
    uint64_t seed;
    WeirTime now;
    uint64_t draws;

    /* An expression gives UNBOUND for a SPARQL error. A failure that must stop the query, such as a
     * lack of memory, is left here. */
    WeirStatus status;
    Buffer scratch;
    FunctionCache *functions;

    uint64_t steps;
    bool (*watch)(void *data, uint64_t steps);
    void *watch_data;
} Runtime;

Runtime runtime_make(Memory *memory, Dictionary *dictionary, Error *error);
void runtime_free(Runtime *runtime);

/* Starts an evaluation. */
WeirStatus runtime_begin(Runtime *runtime, WeirTime now);

WeirStatus runtime_ask_watch(Runtime *runtime);

/* Every loop whose work is not bounded by its input calls this, so that it can be cancelled. */
static inline WeirStatus runtime_step(Runtime *runtime)
{
    return ++runtime->steps % 4096 ? WEIR_OK : runtime_ask_watch(runtime);
}

static inline uint64_t runtime_draw(Runtime *runtime)
{
    return hash_draw(hash_word(runtime->seed, (uint64_t)runtime->now), runtime->draws++);
}

/* Passes on what an intern_ function gave, and notes a lack of memory. */
static inline Term runtime_made(Runtime *runtime, Term term)
{
    if (!term)
        runtime->status = WEIR_NO_MEMORY;
    return term;
}

/* A blank node with 128 drawn bits for its label. UNBOUND if there is no memory. */
Term runtime_new_blank(Runtime *runtime);

#endif
