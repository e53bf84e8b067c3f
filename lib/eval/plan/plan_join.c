/* The order of joins. Nothing is known of the data, so the rules are few: static parts that share a
 * variable go together first, since that is done once; then the most specific stream pattern takes
 * in whatever shares most with it; a cross product comes only when nothing else is left. */
#include "eval/plan/planner.h"

typedef struct {
    Planner *planner;
    Steps rest;
    Conditions *filters;
} Joiner;

/* A filter may run early wherever its variables are certain: no later join can change them. */
static Step *filter_early(const Joiner *joiner, Step *step)
{
    Conditions *filters = joiner->filters;
    size_t kept = 0;
    plan_spend(joiner->planner, filters->count * 8);
    for (size_t i = 0; i < filters->count; i++) {
        Condition filter = filters->items[i];
        if (filter.is_pure && filter.vars.count <= step->certain.count &&
            set_contains(step->certain, filter.vars))
            step = filter_step(joiner->planner, step, filter.expr);
        else
            filters->items[kept++] = filter;
    }
    filters->count = kept;
    return step;
}

static size_t specificity(const Step *step)
{
    size_t score = step->is_static ? 1 : 1000;
    for (size_t i = 0; i < step->scan.arms.count; i++)
        score += step->scan.arms.items[i].object.term ? 4 : 1;
    return score + (step->scan.subject.term ? 8 : 0) + (step->kind == STEP_FILTER ? 4 : 0);
}

static size_t affinity(const Step *a, const Step *b)
{
    return 2 * set_shared_count(a->certain, b->certain) + set_shared_count(a->vars, b->vars);
}

/* Takes out the operand that suits `step` best, or with no `step` the most specific one. */
static Step *take_best(Joiner *joiner, const Step *step, bool static_only)
{
    Steps *rest = &joiner->rest;
    size_t best = SIZE_MAX;
    size_t best_score = 0;
    for (size_t i = 0; i < rest->count; i++) {
        const Step *other = rest->items[i];
        size_t score = step ? affinity(step, other) : specificity(other);
        if (score > best_score && (other->is_static || !static_only)) {
            best = i;
            best_score = score;
        }
    }
    if (best == SIZE_MAX)
        return NULL;
    Step *taken = rest->items[best];
    ARRAY_REMOVE(rest, best);
    return taken;
}

/* Joins each connected set of operands into one. */
static void join_connected(Joiner *joiner, bool static_only)
{
    Steps joined = {0};
    for (Step *step = NULL; (step = take_best(joiner, NULL, static_only));) {
        for (Step *next = NULL; (next = take_best(joiner, step, static_only));)
            step = filter_early(joiner, join_step(joiner->planner, STEP_JOIN, step, next));
        LIST_PUSH(joiner->planner->workspace, &joined, step);
    }
    for (size_t i = 0; i < joined.count; i++)
        joiner->rest.items[joiner->rest.count++] = joined.items[i];
}

Step *plan_joins(Planner *planner, Steps operands, Conditions *filters)
{
    if (!operands.count)
        return row_step(planner, NO_VAR, UNBOUND);
    Joiner joiner = {planner, operands, filters};
    for (size_t i = 0; i < operands.count; i++)
        operands.items[i] = filter_early(&joiner, operands.items[i]);
    join_connected(&joiner, true);
    join_connected(&joiner, false);
    Step *step = joiner.rest.items[0];
    for (size_t i = 1; i < joiner.rest.count; i++)
        step = filter_early(&joiner, join_step(planner, STEP_JOIN, step, joiner.rest.items[i]));
    return step;
}
