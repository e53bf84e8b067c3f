/* Random queries and triples over a vocabulary so small that most patterns match and most join. */
#ifndef TEST_QUERY_GENERATOR_H
#define TEST_QUERY_GENERATOR_H

#include "base/hash.h"

typedef struct {
    uint64_t seed;
    uint64_t draws;
    Buffer *out;
    int patterns_left;
} Generator;

static inline size_t generator_below(Generator *generator, size_t count)
{
    return hash_draw(generator->seed, generator->draws++) % count;
}

/* A SELECT query in two parts, between which go the windows :w and :v, and an unnamed one. It may
 * assign to a variable that is bound already, and is then no query. */
void generate_query(Generator *generator, Buffer *head, Buffer *body);

/* As rig_graph() reads them. */
void generate_triples(Generator *generator, Buffer *out, size_t count);

#endif
