/* The solutions of the WHERE clause, from rasqal. Each call costs a whole evaluation. */
#ifndef REDLAND_MATCHER_H
#define REDLAND_MATCHER_H

#include "eval/operators/operator.h"
#include "redland/triples_source.h"

typedef LIST(const Code *) Codes;

/* A branch, with its variables as columns. */
typedef struct {
    Branch *branch;
    Columns selected;
    Columns assigned; /* by `binds` */
    Codes binds;
    Codes rasqal_filters;
    Codes other_filters;
} CompiledBranch;

typedef struct {
    raptor_world *raptor;
    rasqal_world *rasqal; /* made at the first evaluation */
    TriplesSource source;
    LIST(CompiledBranch) branches;
    Term *row;
    Batch solutions;
} Matcher;

/* For use inside workspace_run(). The matcher must not move once it has run. */
Matcher matcher_make(const Builder *builder, const Translation *translation, const Models *models,
                     Vars layout);
void matcher_free(Matcher *matcher);

/* Fills `solutions`. */
WeirStatus matcher_run(Matcher *matcher);

#endif
