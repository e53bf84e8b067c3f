/* The order of joins. Nothing is known of the data, so the rules are few: static parts that share a
 * variable go together first, since that is done once; then the most specific stream pattern takes
 * in whatever shares most with it; a cross product comes only when nothing else is left. An open
 * path waits for what can anchor it: a static pattern with a constant, or else the streams' rows.
 */
#include "eval/plan/planner.h"

typedef struct {
    Planner *planner;
    Steps rest;
    Conditions *filters;
} Joiner;

/* Which operands may be taken. */
typedef enum {
    STATIC_BUT_NO_OPEN_PATH,
    STATIC_ONLY,
    ANY_OPERAND
} Choice;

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

static bool may_take(const Step *operand, Choice choice)
{
    return choice == ANY_OPERAND ||
           (operand->is_static && (choice == STATIC_ONLY || !operand->open));
}

static bool has_constant(const Step *step)
{
    bool found = step->scan.subject.term;
    for (size_t i = 0; i < step->scan.arms.count; i++)
        found = found || step->scan.arms.items[i].object.term;
    return found;
}

static size_t specificity(const Step *step)
{
    if (step->open)
        return 1;
    size_t score = step->is_static ? 2 : 1000;
    for (size_t i = 0; i < step->scan.arms.count; i++)
        score += step->scan.arms.items[i].object.term ? 4 : 1;
    return score + (step->scan.subject.term ? 8 : 0) + (step->kind == STEP_FILTER ? 4 : 0);
}

static size_t affinity(const Step *step, const Step *next)
{
    size_t shared = 2 * set_shared_count(step->certain, next->certain) +
                    set_shared_count(step->vars, next->vars);
    return next->open ? shared > 0 : 2 * shared;
}

/* Takes out the operand that suits `step` best, or with no `step` the most specific one. */
static Step *take_best(Joiner *joiner, Step *step, Choice choice)
{
    Steps *rest = &joiner->rest;
    size_t best = SIZE_MAX;
    size_t best_score = 0;
    for (size_t i = 0; i < rest->count; i++) {
        const Step *other = rest->items[i];
        size_t score = step ? affinity(step, other) : specificity(other);
        if (score > best_score && may_take(other, choice)) {
            best = i;
            best_score = score;
        }
    }
    if (best == SIZE_MAX)
        return NULL;
    Step *taken = rest->items[best];
    ARRAY_REMOVE(rest, best);
    return taken->open ? filter_early(joiner, plan_open_path(joiner->planner, taken->open, step))
                       : taken;
}

/* Joins `step` with each operand that it is connected to. */
static Step *grow(Joiner *joiner, Step *step, Choice choice)
{
    if (choice == STATIC_BUT_NO_OPEN_PATH && has_constant(step))
        choice = STATIC_ONLY;
    for (Step *next = NULL; (next = take_best(joiner, step, choice));)
        step = filter_early(joiner, join_step(joiner->planner, STEP_JOIN, step, next));
    return step;
}

/* If there is an open path, starts from the anchor's values of the operands' variables. */
static void join_anchored(Joiner *joiner, Step *anchor)
{
    Workspace *workspace = joiner->planner->workspace;
    VarSet known = {0};
    bool has_open_path = false;
    for (size_t i = 0; i < joiner->rest.count; i++) {
        const Step *operand = joiner->rest.items[i];
        known = set_union(workspace, known,
                          set_intersection(workspace, anchor->certain, operand->certain));
        has_open_path = has_open_path || operand->open;
    }
    if (has_open_path && known.count) {
        Step *step = grow(joiner, distinct_step(joiner->planner, anchor, known), ANY_OPERAND);
        joiner->rest.items[joiner->rest.count++] = step; /* it took at least one */
    }
}

/* Joins each connected set of operands into one. */
static void join_connected(Joiner *joiner, Choice choice)
{
    Steps joined = {0};
    for (Step *step = NULL; (step = take_best(joiner, NULL, choice));) {
        step = grow(joiner, step, choice);
        LIST_PUSH(joiner->planner->workspace, &joined, step);
    }
    for (size_t i = 0; i < joined.count; i++)
        joiner->rest.items[joiner->rest.count++] = joined.items[i];
}

Step *plan_joins(Planner *planner, Steps operands, Conditions *filters, Step *anchor)
{
    if (!operands.count)
        return row_step(planner, NO_VAR, UNBOUND);
    Joiner joiner = {planner, operands, filters};
    for (size_t i = 0; i < operands.count; i++)
        if (!operands.items[i]->open)
            operands.items[i] = filter_early(&joiner, operands.items[i]);
    join_connected(&joiner, STATIC_BUT_NO_OPEN_PATH);
    if (anchor)
        join_anchored(&joiner, anchor);
    join_connected(&joiner, ANY_OPERAND);
    Step *step = joiner.rest.items[0];
    for (size_t i = 1; i < joiner.rest.count; i++)
        step = filter_early(&joiner, join_step(planner, STEP_JOIN, step, joiner.rest.items[i]));
    return step;
}
