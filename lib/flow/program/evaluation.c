/* Running a task's graph. An operator's result lives for one evaluation, so it may point to the
 * elements in its operands. */
#include "flow/program/internal.h"

WeirStatus node_make_relation(Node *node)
{
    node->relation = node->type.make(node->type.data);
    return node->relation ? WEIR_OK : WEIR_NO_MEMORY;
}

void node_drop_relation(Node *node)
{
    if (node->relation)
        node->type.destroy(node->relation);
    node->relation = NULL;
}

static WeirStatus run_operator(Node *node)
{
    const Operation *operation = &node->operation;
    const void *left = node->operands[0]->relation;
    TRY(node_make_relation(node));
    if (operation->unary)
        return operation->unary(operation->data, left, node->relation);
    return operation->binary(operation->data, left, node->operands[1]->relation, node->relation);
}

static WeirStatus run_output(const Node *node, WeirTime time)
{
    node->task->program->emitting = node->task;
    WeirStatus status = node->operation.output(node->operation.data, node->operands[0]->relation,
                                               time, node->channel);
    node->task->program->emitting = NULL;
    return status;
}

/* The windows come first, and so settle whether the rest is wanted. */
static WeirStatus run_node(Node *node, WeirTime time, bool *wanted)
{
    if (node->kind == NODE_WINDOW)
        return window_node_update(node, time, wanted);
    if (!*wanted)
        return WEIR_OK;
    return node->kind == NODE_OPERATOR ? run_operator(node) : run_output(node, time);
}

static WeirStatus evaluate(void *data, const Evaluation *evaluation)
{
    WeirTask *task = data;
    const Error *latest = &task->program->error;
    bool wanted = false;
    for (size_t i = 0; i < task->order.count && task->error.status == WEIR_OK; i++) {
        WeirStatus status = run_node(task->order.items[i], evaluation->time, &wanted);
        if (status != WEIR_OK)
            node_fault(task->order.items[i], status, "%s",
                       latest->status == status ? latest->message : weir_status_text(status));
    }
    for (size_t i = task->order.count; i-- > 0;)
        if (task->order.items[i]->kind == NODE_OPERATOR)
            node_drop_relation(task->order.items[i]);
    return task->error.status;
}

/* What users' operators make of an unchanged window is unknown. */
static Repeats repeats(void *data)
{
    (void)data;
    return REPEATS_UNLESS_WITHHELD;
}

static WeirStatus flood(void *data, WeirTime from, WeirTime to)
{
    return task_fault(data, WEIR_LIMIT,
                      "the gap from %lld to %lld would give over a million reports from empty "
                      "windows: check those times, or set WEIR_REPORT_NON_EMPTY_CONTENT",
                      (long long)from, (long long)to);
}

Evaluator task_evaluator(WeirTask *task)
{
    return (Evaluator){.evaluate = evaluate, .repeats = repeats, .flood = flood, .data = task};
}

void task_stop(WeirTask *task)
{
    for (size_t i = 0; i < task->nodes.count; i++)
        node_drop_relation(task->nodes.items[i]);
    WeirTime evaluated = task->flow.evaluated;
    task_free(&task->flow);
    task->flow.evaluated = evaluated;
    task->state = TASK_STOPPED;
}

WeirStatus task_catch_up(WeirTask *task)
{
    task->flow.at_end = task->program->at_end;
    WeirStatus status = task_run(&task->flow);
    if (status != WEIR_OK || task->error.status != WEIR_OK) {
        status = task_fault(task, status, "%s", weir_status_text(status));
        task_stop(task);
    }
    for (size_t i = 0; i < task->nodes.count; i++) {
        const Node *node = task->nodes.items[i];
        if (node->kind != NODE_OUTPUT)
            continue;
        if (status != WEIR_OK || task->flow.finished)
            stream_end(&node->channel->stream);
        else
            stream_advance(&node->channel->stream, task_progress(&task->flow));
    }
    return status;
}

WeirTime weir_task_time(const WeirTask *task)
{
    return task->flow.evaluated;
}
