/* Whether a query can be split by a key, so that several engines share its work.
 *
 * An event's key is the object of the key property in it. Give each key's events to one engine.
 * Give every engine the query, the static data, the same progress and a seed of its own, and let
 * the end of the input drain. If the query splits, then the rows that the engines report for an
 * instant are together the rows that one engine reports, but for the labels of new blank nodes. */
#ifndef WEIR_SPLIT_H
#define WEIR_SPLIT_H

#include <weir/query.h>

WEIR_BEGIN_DECLS

/* Judges a parsed query. `property` is an IRI. If it splits, `text` is what that assumes of the
 * data; if not, it is the reason, as "3:14: ...". The check may refuse a query that would in fact
 * split. The text lives as long as that of weir_query_plan_text(). */
WEIR_API WeirStatus weir_query_check_split(WeirQuery *query, const char *property, bool *splits,
                                           const char **text);

WEIR_END_DECLS

#endif
