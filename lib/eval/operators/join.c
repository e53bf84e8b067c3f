/* Join, OPTIONAL, MINUS and EXISTS, as one symmetric hash join.
 *
 * Both sides are indexed on the variables that both certainly bind; other shared variables are
 * checked pair by pair, where unbound matches anything. The right side's changes meet the left side
 * as it was, and then the left side's changes meet the right side as it now is. But for a plain
 * join, each left row counts its matches, and so an expiry on the right can create a row. */
#include "eval/operators/operator.h"

typedef struct {
    uint32_t left;
    uint32_t right;
} Pair;

typedef struct {
    Operator base;
    StepKind kind;
    const Batch *left_changes;
    const Batch *right_changes;
    Index left; /* a row's note is its count of matches */
    Index right;
    LIST(Pair) loose; /* shared, but not in the key */
    /* MINUS: where a shared variable is on each side, and what is substituted for it, if anything.
     */
    LIST(Pair) shared;
    Columns substitutes;
    const Code *condition;
    Term *merged; /* the left row, the right row, and the answer of EXISTS */
    Term *key;
    Columns output;
} Join;

static inline size_t left_width(const Join *op)
{
    return op->left_changes->width;
}

/* SPARQL 1.1, 18.5: rows that share no bound variable never cancel. */
static bool rows_share_a_variable(const Join *op, const Term *left, const Term *right)
{
    for (size_t i = 0; i < op->shared.count; i++)
        if (left[op->shared.items[i].left] && right[op->shared.items[i].right] &&
            !row_cell(left, op->substitutes.items[i]))
            return true;
    return false;
}

/* Leaves the two rows in `merged`. */
static inline bool rows_match(Join *op, const Term *left, const Term *right, Runtime *runtime)
{
    for (size_t i = 0; i < left_width(op); i++)
        op->merged[i] = left[i];
    for (size_t i = 0; i < op->right_changes->width; i++)
        op->merged[left_width(op) + i] = right[i];
    for (size_t i = 0; i < op->loose.count; i++) {
        Pair pair = op->loose.items[i];
        if (!left[pair.left])
            op->merged[pair.left] = right[pair.right];
        else if (right[pair.right] && right[pair.right] != left[pair.left])
            return false;
    }
    if (op->kind == STEP_MINUS)
        return rows_share_a_variable(op, left, right);
    return !op->condition || code_holds(op->condition, op->merged, runtime);
}

static inline WeirStatus emit_merged(Join *op, int64_t weight, int64_t count)
{
    if (op->kind != STEP_JOIN && op->kind != STEP_OPTIONAL)
        return WEIR_OK;
    int64_t product = 0;
    if (__builtin_mul_overflow(weight, count, &product) || product > MAX_WEIGHT)
        return WEIR_LIMIT;
    return batch_add_picked(&op->base.changes, op->merged, op->output, product);
}

/* What a left row gives by itself: for EXISTS its answer, and otherwise itself while unmatched. */
static WeirStatus emit_alone(Join *op, const Term *left, bool matched, int64_t weight)
{
    if (op->kind == STEP_JOIN || (matched && op->kind != STEP_EXISTS))
        return WEIR_OK;
    size_t width = left_width(op) + op->right_changes->width;
    for (size_t i = 0; i < width; i++)
        op->merged[i] = i < left_width(op) ? left[i] : UNBOUND;
    op->merged[width] = boolean_term(matched);
    return batch_add_picked(&op->base.changes, op->merged, op->output, weight);
}

static WeirStatus change_right(Join *op, const Term *right, int64_t weight, Runtime *runtime)
{
    row_pick(op->key, right, op->right.key);
    FOR_EACH_IN_BUCKET (id, &op->left, op->key) {
        const Term *left = index_row(&op->left, id);
        IndexEntry *entry = index_entry(&op->left, id);
        TRY(runtime_step(runtime));
        if (!rows_match(op, left, right, runtime))
            continue;
        TRY(emit_merged(op, weight, entry->count));
        if (op->kind == STEP_JOIN)
            continue;
        bool matched = entry->note > 0;
        TRY(count_add(&entry->note, weight));
        if (matched != (entry->note > 0)) {
            TRY(emit_alone(op, left, matched, -entry->count));
            TRY(emit_alone(op, left, !matched, entry->count));
        }
    }
    return index_update(&op->right, right, weight);
}

static WeirStatus change_left(Join *op, const Term *left, int64_t weight, Runtime *runtime)
{
    int64_t matches = 0;
    row_pick(op->key, left, op->left.key);
    FOR_EACH_IN_BUCKET (id, &op->right, op->key) {
        TRY(runtime_step(runtime));
        if (rows_match(op, left, index_row(&op->right, id), runtime)) {
            TRY(count_add(&matches, index_entry(&op->right, id)->count));
            TRY(emit_merged(op, weight, index_entry(&op->right, id)->count));
        }
    }
    TRY(emit_alone(op, left, matches > 0, weight));

    EntryId id = index_insert(&op->left, left);
    if (!id)
        return WEIR_NO_MEMORY;
    IndexEntry *entry = index_entry(&op->left, id);
    entry->note = matches;
    TRY(count_add(&entry->count, weight));
    if (!entry->count)
        index_remove(&op->left, id);
    return WEIR_OK;
}

static WeirStatus join_run(Operator *self, Runtime *runtime)
{
    Join *op = (Join *)self;
    const Batch *right = op->right_changes;
    const Batch *left = op->left_changes;
    for (size_t i = 0; i < right->count; i++)
        TRY(change_right(op, batch_row(right, i), batch_weight(right, i), runtime));
    for (size_t i = 0; i < left->count; i++)
        TRY(change_left(op, batch_row(left, i), batch_weight(left, i), runtime));
    return runtime->status;
}

static void join_free(Operator *self)
{
    index_free(&((Join *)self)->left);
    index_free(&((Join *)self)->right);
}

static void prepare_minus(const Builder *builder, const Step *step, Join *op)
{
    Vars substitutes = {0};
    for (size_t i = 0; i < step->keys.count; i++) {
        Var var = step->keys.items[i];
        Var substitute = NO_VAR;
        for (size_t c = 0; c < step->copies.count; c++)
            if (step->copies.items[c].to == var)
                substitute = step->copies.items[c].from;
        LIST_PUSH(builder->workspace, &substitutes, substitute);
        LIST_PUSH(builder->workspace, &op->shared,
                  (Pair){find_column(columns_of_input(step, 0), var),
                         find_column(columns_of_input(step, 1), var)});
    }
    op->substitutes =
        find_columns(builder, columns_of_input(step, 0), substitutes.items, substitutes.count);
}

Operator *join_operator(const Builder *builder, const Step *step)
{
    Join *op = operator_new(builder, step, sizeof *op, join_run, join_free);
    const Step *left = step->inputs.items[0];
    const Step *right = step->inputs.items[1];
    Vars key = {0};
    for (uint32_t i = 0; i < left->columns.count; i++) {
        Var var = left->columns.items[i];
        uint32_t other = find_column(right->columns, var);
        if (other != NO_COLUMN && set_has(left->certain, var) && set_has(right->certain, var))
            LIST_PUSH(builder->workspace, &key, var);
        else if (other != NO_COLUMN)
            LIST_PUSH(builder->workspace, &op->loose, (Pair){i, other});
    }
    op->kind = step->kind;
    op->left_changes = input_of(builder, step, 0);
    op->right_changes = input_of(builder, step, 1);
    op->left = new_index(builder, left->columns.count,
                         find_columns(builder, left->columns, key.items, key.count));
    op->right = new_index(builder, right->columns.count,
                          find_columns(builder, right->columns, key.items, key.count));
    if (step->kind == STEP_MINUS)
        prepare_minus(builder, step, op);

    Var answer = step->kind == STEP_EXISTS ? step->var : NO_VAR;
    Vars merged = layout_with(builder, left->columns, right->columns.items, right->columns.count);
    merged = layout_with(builder, merged, &answer, 1);
    op->condition = step->expr ? compile(builder, step->expr, merged) : NULL;
    op->merged = new_row(builder, merged.count);
    op->key = new_row(builder, key.count);
    op->output = output_columns(builder, step, merged);
    return &op->base;
}

bool join_has_left_rows(const Operator *self)
{
    return ((const Join *)self)->left.rows.count > 0;
}
