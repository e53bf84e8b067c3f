/* A program's life, and the loop that runs its tasks until none has news. */
#include "flow/program/internal.h"

WeirProgram *weir_program_new_with_allocator(const WeirAllocator *allocator)
{
    if (allocator &&
        (allocator->size < sizeof *allocator || !allocator->reallocate || !allocator->release))
        return NULL;
    /* It holds the root account, and so is charged to none. */
    WeirProgram *program = memory_zeroed(NULL, 1, sizeof *program);
    if (program)
        memory_init_root(&program->memory, allocator);
    return program;
}

WeirProgram *weir_program_new(void)
{
    return weir_program_new_with_allocator(NULL);
}

void weir_program_free(WeirProgram *program)
{
    if (!program)
        return;
    for (size_t i = 0; i < program->tasks.count; i++)
        task_destroy(program->tasks.items[i]);
    for (size_t i = 0; i < program->channels.count; i++)
        channel_free(program->channels.items[i]);
    memory_free(program->tasks.items);
    memory_free(program->channels.items);
    memory_free(program);
}

const char *weir_program_error(const WeirProgram *program)
{
    return program ? program->error.message : weir_status_text(WEIR_NO_MEMORY);
}

void weir_program_set_at_end(WeirProgram *program, WeirAtEnd at_end)
{
    program->at_end = at_end;
}

bool program_enter(WeirProgram *program)
{
    bool was_busy = program->busy;
    program->busy = true;
    error_clear(&program->error);
    return was_busy;
}

/* Gives the first task that failed, or NULL. */
static const WeirTask *run_tasks(const WeirProgram *program)
{
    const WeirTask *failed = NULL;
    for (bool again = true; again;) {
        again = false;
        for (size_t i = 0; i < program->tasks.count; i++) {
            WeirTask *task = program->tasks.items[i];
            if (task->state != TASK_RUNNING || !task_has_news(&task->flow))
                continue;
            again = true;
            if (task_catch_up(task) != WEIR_OK && !failed)
                failed = task;
        }
    }
    return failed;
}

WeirStatus program_settle(WeirProgram *program, bool was_busy, WeirStatus status)
{
    const WeirTask *failed = was_busy ? NULL : run_tasks(program);
    program->busy = was_busy;
    if (failed)
        return error_set(&program->error, WEIR_QUERY_FAILED, "%s", failed->error.message);
    return error_default(&program->error, status);
}

WeirStatus weir_program_finish(WeirProgram *program)
{
    if (!program)
        return WEIR_NO_MEMORY;
    bool was_busy = program_enter(program);
    for (size_t i = 0; i < program->channels.count; i++)
        if (!program->channels.items[i]->producer)
            stream_end(&program->channels.items[i]->stream);
    return program_settle(program, was_busy, WEIR_OK);
}
