/* The interface of an R2R operator: from changes of the feeds to changes of the query's solutions.
 */
#ifndef EVAL_R2R_H
#define EVAL_R2R_H

#include "eval/feeds.h"

typedef struct R2R R2R;

struct R2R {
    /* Reads the feeds. `changes`, and its terms, last until the next call or the next sweep. */
    WeirStatus (*evaluate)(R2R *r2r, const Batch **changes);
    /* True if the solutions could now change with nothing but time. */
    bool (*follows_clock)(const R2R *r2r);
    void (*free)(R2R *r2r);

    /* A solution has the projected variables, in order, and then any other ORDER BY keys.
     * DESCRIBE's solutions are triples. */
    size_t projected;
    RowOrder order;
};

#endif
