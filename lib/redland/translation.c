#include "redland/translation.h"

#include "eval/plan/planner.h"
#include "rdf/vocabulary.h"
#include "redland/accept.h"

/* Of one FILTER's calls and operands; rasqal parses and evaluates by recursion. */
#define MAX_FILTER_SIZE 64

/* A basic graph pattern with its OPTIONALs and FILTERs. */
typedef struct Block Block;

struct Block {
    size_t depth;
    Lookups lookups;
    LIST(Block *) optionals;
    Exprs filters;
    LIST(const char *) conditions; /* the text of the filters that rasqal takes */
};

typedef struct {
    Workspace *workspace;
    const Query *query;
    Buffer *text;
    Translation *translation;
    Branch *branch;
    Block *root;
    Var next_var;
} Translator;

static size_t source_for(Translator *translator, Source wanted, Term predicate)
{
    Translation *translation = translator->translation;
    wanted.with_events = wanted.window != NO_WINDOW && term_kind(predicate) == WEIR_IRI &&
                         text_equal(term_string(predicate), TEXT(NS_PROV "generatedAtTime"));
    size_t index = 0;
    for (; index < translation->sources.count; index++) {
        const Source *known = &translation->sources.items[index];
        if (known->window == wanted.window && known->graph == wanted.graph &&
            known->with_events == wanted.with_events)
            break;
    }
    if (index == translation->sources.count)
        LIST_PUSH(translator->workspace, &translation->sources, wanted);
    LIST_PUSH(translator->workspace, &translation->sources.items[index].predicates, predicate);
    return index;
}

static Lookup *add_lookup(Translator *translator, Block *block, Lookup lookup)
{
    Lookup *added = NEW(translator->workspace, Lookup);
    *added = lookup;
    LIST_PUSH(translator->workspace, &block->lookups, added);
    return added;
}

static void flatten(Translator *translator, const Pattern *pattern, Source scope, Block *block)
{
    Workspace *workspace = translator->workspace;
    if (pattern->kind == PATTERN_TRIPLE) {
        add_lookup(translator, block,
                   (Lookup){.source = source_for(translator, scope, pattern->predicate.term),
                            .slots = {pattern->subject, pattern->predicate, pattern->object}});
    } else if (pattern->kind == PATTERN_FILTER) {
        LIST_PUSH(workspace, &block->filters, pattern->expr);
    } else if (pattern->kind == PATTERN_BIND) {
        LIST_PUSH(workspace, &translator->branch->binds, (Pattern *)pattern);
    } else if (pattern->kind == PATTERN_OPTIONAL) {
        Block *optional = NEW(workspace, Block);
        optional->depth = block->depth + 1;
        LIST_PUSH(workspace, &block->optionals, optional);
        block = optional;
    } else if (pattern->kind == PATTERN_WINDOW) {
        scope = (Source){.window = query_find_window(translator->query, pattern->name.term)};
    } else if (pattern->kind == PATTERN_GRAPH) {
        scope.graph = pattern->name.term;
    }
    const Patterns *parts = &(pattern->body ? pattern->body : pattern)->parts;
    for (size_t i = 0; i < parts->count; i++)
        flatten(translator, parts->items[i], scope, block);
}

/* The outermost block that binds the variable, or NULL. */
static Block *binder_of(Block *block, Var var)
{
    for (size_t i = 0; i < block->lookups.count; i++)
        for (size_t place = 0; place < 3; place++)
            if (slot_var(block->lookups.items[i]->slots[place]) == var)
                return block;
    Block *found = NULL;
    for (size_t i = 0; i < block->optionals.count && !found; i++)
        found = binder_of(block->optionals.items[i], var);
    return found;
}

static bool is_comparison(Builtin builtin)
{
    return builtin >= FN_EQUAL && builtin <= FN_GREATER_OR_EQUAL;
}

static bool is_operand(const Translator *translator, const Expr *expr)
{
    return expr->kind == EXPR_TERM ||
           (expr->kind == EXPR_VAR && binder_of(translator->root, expr->var));
}

static bool is_test(const Expr *expr)
{
    return expr->kind == EXPR_CALL && (is_comparison(expr->builtin) || expr->builtin == FN_BOUND);
}

/* The list of what rasqal evaluates in a FILTER. Gives the first thing outside it, or NULL.
 * rasqal makes `error && true` false, which only a '!' around it could tell from an error. */
static const Expr *first_untaken(const Translator *translator, const Expr *expr, size_t *size)
{
    Builtin builtin = expr->builtin;
    bool is_logic =
        expr->kind == EXPR_CALL && (builtin == FN_AND || builtin == FN_OR ||
                                    (builtin == FN_NOT && is_test(expr->arguments.items[0])));
    *size += 1 + expr->arguments.count;
    if (*size > MAX_FILTER_SIZE || !(is_logic || is_test(expr)))
        return expr;
    for (size_t i = 0; i < expr->arguments.count; i++) {
        const Expr *argument = expr->arguments.items[i];
        const Expr *untaken = is_logic ? first_untaken(translator, argument, size)
                              : is_operand(translator, argument) ? NULL
                                                                 : argument;
        if (untaken)
            return untaken;
    }
    return NULL;
}

/* Writes the variable that holds the value of an operand in one of `block`'s filters. */
static const Lookup *write_value(Translator *translator, const Expr *operand, Block *block)
{
    bool is_var = operand->kind == EXPR_VAR;
    Lookup lookup = {.source = VALUE_LOOKUP,
                     .slots = {is_var ? var_slot(operand->var) : (Slot){.term = operand->term},
                               ANY_SLOT, var_slot(translator->next_var)}};
    buffer_printf(translator->text, "?v%u", translator->next_var++);
    Block *binder = is_var ? binder_of(translator->root, operand->var) : translator->root;
    return add_lookup(translator, binder->depth > block->depth || !is_var ? binder : block, lookup);
}

/* Fully parenthesised and spaced, which is all that rasqal's parser reads rightly. */
static void write_condition(Translator *translator, const Expr *call, Block *block)
{
    Buffer *text = translator->text;
    const char *spelling = builtin_signature(call->builtin)->spelling;
    Comparison comparison = {.expr = call, .in_optional = block != translator->root};
    buffer_puts(text, call->builtin == FN_NOT ? "(! " : "(");
    for (size_t i = 0; i < call->arguments.count; i++) {
        const Expr *argument = call->arguments.items[i];
        if (i)
            buffer_printf(text, " %s ", spelling);
        if (call->builtin == FN_BOUND)
            buffer_printf(text, "BOUND(?v%u)", argument->var);
        else if (is_comparison(call->builtin))
            comparison.operands[i] = write_value(translator, argument, block);
        else
            write_condition(translator, argument, block);
    }
    buffer_put(text, ')');
    if (is_comparison(call->builtin))
        LIST_PUSH(translator->workspace, &translator->branch->comparisons, comparison);
}

static const char *take_text(Translator *translator)
{
    workspace_check(translator->workspace, buffer_status(translator->text));
    const char *text = workspace_string(translator->workspace, buffer_text(translator->text));
    buffer_clear(translator->text);
    return text;
}

static void translate_filters(Translator *translator, Block *block)
{
    Workspace *workspace = translator->workspace;
    Branch *branch = translator->branch;
    bool in_optional = block != translator->root;
    for (size_t i = 0; i < block->filters.count; i++) {
        Expr *filter = block->filters.items[i];
        const Expr *untaken = first_untaken(translator, filter, &(size_t){0});
        if (untaken && in_optional)
            rasqal_refuse(workspace, untaken->place,
                          "a FILTER inside OPTIONAL with more than a few comparisons of variables "
                          "and constants");
        if (!in_optional)
            LIST_PUSH(workspace, untaken ? &branch->other_filters : &branch->rasqal_filters,
                      filter);
        if (!untaken) {
            write_condition(translator, filter, block);
            LIST_PUSH(workspace, &block->conditions, take_text(translator));
        }
    }
    for (size_t i = 0; i < block->optionals.count; i++)
        translate_filters(translator, block->optionals.items[i]);
}

/* rasqal matches in the order written. A constant's value is looked up first, and so once; a
 * variable's last; and between them whatever is most bound, so that no cross product comes early.
 */
static unsigned urgency(const Lookup *lookup, const Block **binders)
{
    static const unsigned for_bound[] = {16, 8, 12};
    static const unsigned for_constant[] = {4, 1, 2};
    if (lookup->source == VALUE_LOOKUP)
        return lookup->slots[SUBJECT].term ? UINT32_MAX : 0;
    unsigned score = 1;
    for (size_t i = 0; i < 3; i++)
        if (lookup->slots[i].term)
            score += for_constant[i];
        else if (binders[lookup->slots[i].var])
            score += for_bound[i];
    return score;
}

static void note_bindings(Translator *translator, Lookup *lookup, const Block *block,
                          const Block **binders)
{
    for (size_t i = 0; i < 3; i++) {
        Var var = slot_var(lookup->slots[i]);
        lookup->is_given[i] = var < translator->query->variables.count && binders[var];
        lookup->is_written[i] = lookup->is_given[i] ? binders[var] == block : var != NO_VAR;
    }
    for (size_t i = 0; i < 3; i++) {
        Var var = slot_var(lookup->slots[i]);
        if (var < translator->query->variables.count && !binders[var]) {
            binders[var] = block;
            LIST_PUSH(translator->workspace, &translator->branch->selected, var);
        }
    }
}

static void order_lookups(Translator *translator, Block *block, const Block **binders)
{
    Lookup **lookups = block->lookups.items;
    for (size_t done = 0; done < block->lookups.count; done++) {
        size_t best = done;
        for (size_t i = done + 1; i < block->lookups.count; i++)
            best = urgency(lookups[i], binders) > urgency(lookups[best], binders) ? i : best;
        Lookup *next = lookups[best];
        memmove(lookups + done + 1, lookups + done, (best - done) * sizeof *lookups);
        lookups[done] = next;
        LIST_PUSH(translator->workspace, &translator->branch->lookups, next);
        note_bindings(translator, next, block, binders);
    }
    for (size_t i = 0; i < block->optionals.count; i++)
        order_lookups(translator, block->optionals.items[i], binders);
}

/* rasqal mishandles a block with no pattern, so each gets one that matches once. */
static void fill_empty_blocks(Translator *translator, Block *block)
{
    if (!block->lookups.count)
        add_lookup(
            translator, block,
            (Lookup){.source = VALUE_LOOKUP,
                     .slots = {{.term = TERM_TRUE}, ANY_SLOT, var_slot(translator->next_var++)}});
    for (size_t i = 0; i < block->optionals.count; i++)
        fill_empty_blocks(translator, block->optionals.items[i]);
}

/* It also takes a pattern with no variable that does not match for a failure of the whole query. */
static void write_lookup(Translator *translator, const Lookup *lookup)
{
    const Slot *slots = lookup->slots;
    const bool *is_written = lookup->is_written;
    for (size_t i = 0; i < 3; i++) {
        if (i == PREDICATE && !is_written[SUBJECT] && !is_written[PREDICATE] && !is_written[OBJECT])
            buffer_printf(translator->text, " ?v%u", translator->next_var++);
        else if (is_written[i])
            buffer_printf(translator->text, " ?v%u", slots[i].var);
        else
            buffer_puts(translator->text,
                        slot_equal(slots[i], ANY_SLOT) ? " <w:value>" : " <w:term>");
    }
    buffer_puts(translator->text, " .");
}

static void write_block(Translator *translator, const Block *block, bool with_filters)
{
    buffer_put(translator->text, '{');
    for (size_t i = 0; i < block->lookups.count; i++)
        write_lookup(translator, block->lookups.items[i]);
    for (size_t i = 0; i < block->optionals.count; i++) {
        buffer_puts(translator->text, " OPTIONAL ");
        write_block(translator, block->optionals.items[i], true);
    }
    for (size_t i = 0; i < block->conditions.count && with_filters; i++)
        buffer_printf(translator->text, " FILTER %s", block->conditions.items[i]);
    buffer_puts(translator->text, " }");
}

static const char *write_query(Translator *translator, bool with_filters)
{
    const Vars *selected = &translator->branch->selected;
    buffer_puts(translator->text, selected->count ? "SELECT" : "SELECT *");
    for (size_t i = 0; i < selected->count; i++)
        buffer_printf(translator->text, " ?v%u", selected->items[i]);
    buffer_puts(translator->text, " WHERE ");
    write_block(translator, translator->root, with_filters);
    return take_text(translator);
}

Translation translate(Workspace *workspace, const Query *query, Buffer *scratch)
{
    accept_constructs(workspace, query);
    Patterns patterns = accept_branches(workspace, query);
    Translation translation = {0};
    for (size_t i = 0; i < patterns.count; i++) {
        Branch branch = {0};
        Block root = {0};
        Translator translator = {
            workspace, query, scratch, &translation, &branch, &root, (Var)query->variables.count};
        flatten(&translator, patterns.items[i], (Source){.window = NO_WINDOW}, &root);
        translate_filters(&translator, &root);
        fill_empty_blocks(&translator, &root);
        order_lookups(&translator, &root,
                      NEW_ARRAY(workspace, const Block *, query->variables.count));
        branch.text = write_query(&translator, true);
        branch.unfiltered_text = write_query(&translator, false);
        LIST_PUSH(workspace, &translation.branches, branch);
    }
    return translation;
}

bool comparison_is_trusted(const Comparison *comparison)
{
    unsigned left = comparison->operands[0]->kinds_seen;
    unsigned right = comparison->operands[1]->kinds_seen;
    unsigned kinds = left | right;
    Builtin builtin = comparison->expr->builtin;
    return !left || !right || kinds == VALUE_NUMBER || kinds == VALUE_STRING ||
           (kinds == VALUE_RESOURCE && (builtin == FN_EQUAL || builtin == FN_NOT_EQUAL));
}
