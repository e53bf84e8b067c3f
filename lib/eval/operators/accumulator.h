/* The state of one aggregate in one group, from which any value can leave again. */
#ifndef EVAL_OPERATORS_ACCUMULATOR_H
#define EVAL_OPERATORS_ACCUMULATOR_H

#include "eval/plan/plan.h"

/* A zeroed accumulator of accumulator_bytes() is empty. */
typedef struct Accumulator Accumulator;

size_t accumulator_bytes(const Aggregate *aggregate);
void accumulator_free(const Aggregate *aggregate, Accumulator *accumulator);

/* `value` is UNBOUND where the argument failed. */
WeirStatus accumulator_add(const Aggregate *aggregate, Accumulator *accumulator, Term value,
                           int64_t weight, Memory *memory);

/* UNBOUND for an error; check `runtime->status` too. */
Term accumulator_result(const Aggregate *aggregate, const Accumulator *accumulator,
                        Runtime *runtime);

#endif
