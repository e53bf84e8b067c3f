/* Which queries the rasqal operator takes. Each refusal names the construct and its place. */
#ifndef REDLAND_ACCEPT_H
#define REDLAND_ACCEPT_H

#include "query/algebra.h"

/* These are for use inside workspace_run(). */
_Noreturn void rasqal_refuse(Workspace *workspace, Place place, const char *construct);

/* Refuses whatever is not on the list of constructs. */
void accept_constructs(Workspace *workspace, const Query *query);

/* The WHERE clause as groups with no UNION in them, whose solutions together are its own. Each can
 * be flattened: its meaning is kept if triples go first, then OPTIONALs, BINDs and FILTERs. */
Patterns accept_branches(Workspace *workspace, const Query *query);

#endif
