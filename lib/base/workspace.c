#include "base/workspace.h"

enum {
    BLOCK_BYTES = 4096
};

struct WorkspaceBlock {
    WorkspaceBlock *next;
    _Alignas(max_align_t) char bytes[];
};

void workspace_free(Workspace *workspace)
{
    while (workspace->blocks) {
        WorkspaceBlock *next = workspace->blocks->next;
        memory_free(workspace->blocks);
        workspace->blocks = next;
    }
    workspace->free_bytes = 0;
}

WeirStatus workspace_run(Workspace *workspace, Error *error, void (*build)(void *), void *data)
{
    jmp_buf exit;
    workspace->exit = &exit;
    workspace->error = error;
    if (setjmp(exit)) {
        workspace->exit = NULL;
        return workspace->error->status;
    }
    build(data);
    workspace->exit = NULL;
    return WEIR_OK;
}

void workspace_fail(Workspace *workspace, WeirStatus status, Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_vset(workspace->error, status, place, format, arguments);
    va_end(arguments);
    longjmp(*workspace->exit, 1);
}

void workspace_check(Workspace *workspace, WeirStatus status)
{
    if (status != WEIR_OK)
        workspace_fail(workspace, status, NO_PLACE, "%s", weir_status_text(status));
}

void *workspace_alloc(Workspace *workspace, size_t count, size_t item_bytes)
{
    size_t unit = _Alignof(max_align_t);
    size_t bytes = (MAX(count * item_bytes, 1) + unit - 1) / unit * unit;
    if (bytes > workspace->free_bytes) {
        size_t size = MAX(bytes, (size_t)BLOCK_BYTES);
        WorkspaceBlock *block = memory_zeroed(workspace->memory, 1, sizeof *block + size);
        if (!block)
            workspace_fail(workspace, WEIR_NO_MEMORY, NO_PLACE, "out of memory");
        block->next = workspace->blocks;
        workspace->blocks = block;
        workspace->free_bytes = size;
    }
    workspace->free_bytes -= bytes;
    return workspace->blocks->bytes + workspace->free_bytes;
}

const char *workspace_string(Workspace *workspace, Text text)
{
    char *copy = workspace_alloc(workspace, text.length + 1, 1);
    return text.length ? memcpy(copy, text.bytes, text.length) : copy;
}

void *workspace_grow(Workspace *workspace, void *items, size_t count, size_t item_bytes)
{
    if (count & (count - 1))
        return items;
    void *grown = workspace_alloc(workspace, count ? count * 2 : 1, item_bytes);
    return count ? memcpy(grown, items, count * item_bytes) : grown;
}
