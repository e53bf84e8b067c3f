/* Graph patterns, folded as SPARQL 1.1, 18.2.2.6 says. */
#include "eval/plan/planner.h"

#include "rdf/vocabulary.h"

#define MOST_CONJUNCTS 256 /* past it, a chain of && stays one step */

Step *plan_seed(Planner *planner, const Scope *scope)
{
    Step *seed = project_step(planner, scope->domain, scope->domain->vars, scope->given);
    if (scope->given.count) {
        VarSet certain = set_intersection(planner->workspace, scope->certain, seed->vars);
        seed->certain = set_union(planner->workspace, scope->domain->vars, certain);
    }
    return seed;
}

Scan scope_scan(Planner *planner, const Scope *scope, Slot subject, Slot predicate, Slot object)
{
    Workspace *workspace = planner->workspace;
    Scan scan = {.subject = subject, .graph = scope->graph, .time = ANY_SLOT};
    LIST_PUSH(workspace, &scan.arms, (Arm){predicate, object, NULL});
    if (scope->window != NO_WINDOW) {
        LIST_PUSH(workspace, &scan.feeds, feed_of_triples(scope->window));
        if (predicate.term == plan_constant(planner, NS_PROV "generatedAtTime"))
            LIST_PUSH(workspace, &scan.feeds, feed_of_events(scope->window));
    } else if (!slot_equal(scope->graph, ANY_SLOT)) {
        LIST_PUSH(workspace, &scan.feeds, FEED_NAMED_GRAPHS);
    } else {
        LIST_PUSH(workspace, &scan.feeds, FEED_DEFAULT_GRAPH);
        for (size_t i = 0; i < planner->query->windows.count; i++)
            if (!planner->query->windows.items[i].name)
                LIST_PUSH(workspace, &scan.feeds, feed_of_triples(i));
    }
    return scan;
}

static bool can_fuse(const Step *star, const Step *other)
{
    const Scan *a = &star->scan;
    const Scan *b = &other->scan;
    return star->kind == STEP_STAR && other->kind == STEP_STAR && a->arms.count < MAX_STAR_ARMS &&
           slot_equal(a->subject, b->subject) && slot_equal(a->graph, b->graph) &&
           a->feeds.count == b->feeds.count &&
           !memcmp(a->feeds.items, b->feeds.items, a->feeds.count * sizeof(FeedId)) &&
           !set_has(star->vars, slot_var(b->arms.items[0].object));
}

static void add_triple(Planner *planner, const Scope *scope, const Pattern *triple, Steps *operands)
{
    Scan scan = scope_scan(planner, scope, triple->subject, triple->predicate, triple->object);
    scan.arms.items[0].written = triple;
    Step *step = scan_step(planner, scan);
    /* Under a constant subject, patterns share no variable, and fusing them is a cross product. */
    for (size_t i = 0; i < operands->count && !triple->subject.term; i++) {
        Step *star = operands->items[i];
        if (can_fuse(star, step)) {
            LIST_PUSH(planner->workspace, &star->scan.arms, scan.arms.items[0]);
            star->certain = star->vars = set_union(planner->workspace, star->vars, step->vars);
            return;
        }
    }
    LIST_PUSH(planner->workspace, operands, step);
}

static bool has_only(const Pattern *group, bool (*test)(const Pattern *))
{
    for (size_t i = 0; i < group->parts.count; i++)
        if (!test(group->parts.items[i]))
            return false;
    return true;
}

static bool is_triple(const Pattern *pattern)
{
    return pattern->kind == PATTERN_TRIPLE;
}

/* True for an element that is simply joined with the rest of its group. */
static bool is_operand(const Pattern *pattern)
{
    return pattern->kind != PATTERN_OPTIONAL && pattern->kind != PATTERN_MINUS &&
           pattern->kind != PATTERN_FILTER && pattern->kind != PATTERN_BIND;
}

static void add_operands(Planner *planner, const Scope *scope, const Pattern *pattern,
                         Steps *operands);

static Step *join_with(Planner *planner, Step *step, Step *other)
{
    return step ? join_step(planner, STEP_JOIN, step, other) : other;
}

/* Evaluates the body in each graph, and only then binds the name (SPARQL 1.1, 18.6). */
static Step *plan_graph(Planner *planner, const Scope *scope, const Pattern *graph)
{
    Var name = new_var(planner);
    Scope inner = *scope;
    inner.graph = var_slot(name);
    Scan scan = scope_scan(planner, &inner, ANY_SLOT, ANY_SLOT, ANY_SLOT);
    scan.feeds.items[0] =
        scope->window == NO_WINDOW ? FEED_GRAPH_NAMES : feed_of_events(scope->window);
    Step *names = scan_step(planner, scan);
    if (graph->name.term)
        names = join_step(planner, STEP_JOIN, names, row_step(planner, name, graph->name.term));
    names = distinct_step(planner, names, names->vars);
    inner.domain = join_with(planner, scope->domain, names);

    Step *body = plan_group(planner, &inner, graph->body);
    if (graph->name.term)
        return body;
    Copies copies = {0};
    LIST_PUSH(planner->workspace, &copies, (Copy){name, graph->name.var});
    return join_step(planner, STEP_JOIN, body, project_step(planner, names, names->vars, copies));
}

static Step *plan_any_window(Planner *planner, const Scope *scope, const Pattern *pattern)
{
    Steps branches = {0};
    Scope inner = *scope;
    inner.graph = ANY_SLOT;
    for (inner.window = 0; inner.window < planner->query->windows.count; inner.window++) {
        Term name = planner->query->windows.items[inner.window].name;
        if (!name)
            continue;
        Step *body = plan_group(planner, &inner, pattern->body);
        LIST_PUSH(planner->workspace, &branches,
                  join_step(planner, STEP_JOIN, body, row_step(planner, pattern->name.var, name)));
    }
    return union_step(planner, branches);
}

static Step *plan_union(Planner *planner, const Scope *scope, const Pattern *pattern)
{
    Steps branches = {0};
    for (size_t i = 0; i < pattern->parts.count; i++)
        LIST_PUSH(planner->workspace, &branches,
                  plan_group(planner, scope, pattern->parts.items[i]));
    return union_step(planner, branches);
}

static Step *plan_operand(Planner *planner, const Scope *scope, const Pattern *pattern)
{
    switch (pattern->kind) {
    case PATTERN_PATH:
        return plan_path(planner, scope, pattern->subject, pattern->path, pattern->object);
    case PATTERN_UNION:
        return plan_union(planner, scope, pattern);
    case PATTERN_GRAPH:
        return plan_graph(planner, scope, pattern);
    case PATTERN_WINDOW:
        return plan_any_window(planner, scope, pattern);
    case PATTERN_VALUES:
        return values_step(planner, pattern);
    case PATTERN_SELECT:
        return plan_select(planner, scope, pattern->select, NULL);
    case PATTERN_SERVICE:
        workspace_fail(planner->workspace, WEIR_UNSUPPORTED, pattern->place,
                       "SERVICE is refused, since a query never opens a connection: load that "
                       "data as static data");
    default:
        return plan_group(planner, scope, pattern);
    }
}

/* Opens up nested blocks where it can, so that their patterns take part in the join order. */
static void add_operands(Planner *planner, const Scope *scope, const Pattern *pattern,
                         Steps *operands)
{
    Scope inner = *scope;
    if (pattern->kind == PATTERN_TRIPLE) {
        add_triple(planner, scope, pattern, operands);
    } else if (pattern->kind == PATTERN_GROUP && has_only(pattern, is_operand)) {
        for (size_t i = 0; i < pattern->parts.count; i++)
            add_operands(planner, scope, pattern->parts.items[i], operands);
    } else if (pattern->kind == PATTERN_WINDOW && pattern->name.term) {
        inner.window = query_find_window(planner->query, pattern->name.term);
        inner.graph = ANY_SLOT;
        add_operands(planner, &inner, pattern->body, operands);
    } else if (pattern->kind == PATTERN_GRAPH && pattern->body->parts.count &&
               has_only(pattern->body, is_triple)) {
        inner.graph = pattern->name;
        add_operands(planner, &inner, pattern->body, operands);
    } else {
        LIST_PUSH(planner->workspace, operands, plan_operand(planner, scope, pattern));
    }
}

static void add_conjuncts(Planner *planner, Expr *expr, Conditions *filters)
{
    if (expr->kind == EXPR_CALL && expr->builtin == FN_AND &&
        filters->count + expr->arguments.count <= MOST_CONJUNCTS) {
        for (size_t i = 0; i < expr->arguments.count; i++)
            add_conjuncts(planner, expr->arguments.items[i], filters);
    } else {
        LIST_PUSH(planner->workspace, filters,
                  (Condition){expr, expr_vars(planner, expr), expr_is_pure(expr)});
    }
}

static Step *plan_elements(Planner *planner, const Scope *scope, const Pattern *group,
                           Conditions *filters);

static Step *plan_optional(Planner *planner, const Scope *scope, Step *left, const Pattern *body)
{
    Conditions filters = {0};
    Step *right = plan_elements(planner, scope, body, &filters);
    Expr *condition = call_expr(planner, FN_AND, NULL, NULL);
    for (size_t i = 0; i < filters.count; i++)
        LIST_PUSH(planner->workspace, &condition->arguments, filters.items[i].expr);
    if (expr_is_pure(condition)) {
        Step *step = join_step(planner, STEP_OPTIONAL, left, right);
        step->expr = condition->arguments.count ? condition : NULL;
        step->uses = set_union(planner->workspace, step->uses, expr_vars(planner, condition));
        return step;
    }
    /* The condition needs steps of its own, so the right side becomes the pairs that pass it. */
    Scope inner;
    VarSet read = set_union(planner->workspace, right->vars, expr_vars(planner, condition));
    VarSet vars = set_union(planner->workspace, left->vars, right->vars);
    left = plan_correlation(planner, scope, left, read, &inner);
    right = join_step(planner, STEP_JOIN, plan_seed(planner, &inner), right);
    Step *step =
        join_step(planner, STEP_OPTIONAL, left, plan_filter(planner, scope, right, condition));
    return project_step(planner, step, vars, (Copies){0});
}

static Step *plan_minus(Planner *planner, const Scope *scope, Step *left, const Pattern *body)
{
    Step *right = project_step(planner, plan_group(planner, scope, body), left->vars, (Copies){0});
    VarSet shared = set_difference(planner->workspace, right->vars, domain_vars(scope));
    if (!shared.count)
        return left;
    Step *step = join_step(planner, STEP_MINUS, left, right);
    step->keys = shared;
    step->copies = scope->given;
    return step;
}

/* Leaves in `filters` the group's filters that could not be applied on the way. */
static Step *plan_elements(Planner *planner, const Scope *scope, const Pattern *group,
                           Conditions *filters)
{
    for (size_t i = 0; i < group->parts.count; i++)
        if (group->parts.items[i]->kind == PATTERN_FILTER)
            add_conjuncts(planner, group->parts.items[i]->expr, filters);

    Steps operands = {0};
    if (scope->domain)
        LIST_PUSH(planner->workspace, &operands, plan_seed(planner, scope));
    for (size_t i = 0; i < group->parts.count; i++) {
        const Pattern *part = group->parts.items[i];
        if (is_operand(part))
            add_operands(planner, scope, part, &operands);
        if (is_operand(part) || part->kind == PATTERN_FILTER)
            continue;
        Step *step = plan_joins(planner, operands, filters);
        if (part->kind == PATTERN_OPTIONAL)
            step = plan_optional(planner, scope, step, part->body);
        else if (part->kind == PATTERN_MINUS)
            step = plan_minus(planner, scope, step, part->body);
        else
            step = plan_extend(planner, scope, step, part->expr, part->var);
        operands = (Steps){0};
        LIST_PUSH(planner->workspace, &operands, step);
    }
    return plan_joins(planner, operands, filters);
}

Step *plan_group(Planner *planner, const Scope *scope, const Pattern *group)
{
    Conditions filters = {0};
    Step *step = plan_elements(planner, scope, group, &filters);
    for (size_t i = 0; i < filters.count; i++)
        step = plan_filter(planner, scope, step, filters.items[i].expr);
    return step;
}
