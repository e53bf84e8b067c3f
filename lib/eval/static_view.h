/* Static data as one query's dataset sees it, kept so that a change can be fed as a difference.
 * Catching up costs O(all static data), once for any number of changes between two evaluations. */
#ifndef EVAL_STATIC_VIEW_H
#define EVAL_STATIC_VIEW_H

#include "eval/feeds.h"
#include "query/algebra.h"
#include "rdf/schema.h"

typedef struct {
    Dataset seen; /* the default graph is unnamed; only what the feeds have an interest in */
    ARRAY(FromClause) from;
} StaticView;

/* Whether or not this succeeds, the caller frees the view. */
WeirStatus static_view_init(StaticView *view, Memory *memory, const Query *query);
void static_view_free(StaticView *view);

/* True if the query has the same FROM and FROM NAMED clauses. */
bool static_view_serves(const StaticView *view, const Query *query);

/* Sees the union of `sources`, closed under `schema` unless that is NULL, and adds to the static
 * feeds how that differs from what it saw before. */
WeirStatus static_view_update(StaticView *view, const Dataset *const *sources, size_t source_count,
                              const Schema *schema, Feeds *feeds);

#endif
