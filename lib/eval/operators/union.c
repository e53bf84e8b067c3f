/* UNION, projection and parameters: each passes rows on with their columns rearranged. No state. */
#include "eval/operators/operator.h"

typedef struct {
    const Batch *changes;
    Columns output;
} Branch;

typedef struct {
    Operator base;
    LIST(Branch) branches;
} Union;

static WeirStatus union_run(Operator *self, Runtime *runtime)
{
    (void)runtime;
    Union *op = (Union *)self;
    for (size_t b = 0; b < op->branches.count; b++) {
        Branch branch = op->branches.items[b];
        for (size_t i = 0; i < branch.changes->count; i++)
            TRY(batch_add_picked(&self->changes, batch_row(branch.changes, i), branch.output,
                                 batch_weight(branch.changes, i)));
    }
    return WEIR_OK;
}

Operator *union_operator(const Builder *builder, const Step *step)
{
    Union *op = operator_new(builder, step, sizeof *op, union_run, NULL);
    if (step->kind == STEP_PARAMETERS)
        LIST_PUSH(builder->workspace, &op->branches,
                  (Branch){builder->parameters, output_columns(builder, step, step->values->vars)});
    for (size_t i = 0; i < step->inputs.count; i++) {
        Vars layout = columns_of_input(step, i);
        Branch branch = {input_of(builder, step, i), output_columns(builder, step, layout)};
        for (size_t c = 0; c < step->copies.count; c++) {
            uint32_t to = find_column(step->columns, step->copies.items[c].to);
            if (to != NO_COLUMN)
                branch.output.items[to] = find_column(layout, step->copies.items[c].from);
        }
        LIST_PUSH(builder->workspace, &op->branches, branch);
    }
    return &op->base;
}
