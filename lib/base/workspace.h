/* Memory for a tree that is built once and freed whole, and one way out of the building.
 *
 * The parser and the planner are deep recursions in which any line can fail. They allocate only
 * here, so a failure can jump straight back to workspace_run() and leave nothing behind. */
#ifndef BASE_WORKSPACE_H
#define BASE_WORKSPACE_H

#include "base/text.h"

#include <setjmp.h>

typedef struct WorkspaceBlock WorkspaceBlock;

/* Start one as `Workspace workspace = {.memory = memory}`. */
typedef struct {
    Memory *memory;
    WorkspaceBlock *blocks;
    size_t free_bytes; /* in the first block */
    jmp_buf *exit;
    Error *error;
} Workspace;

void workspace_free(Workspace *workspace);

/* Calls `build`, and returns how it ended. The functions below are for use inside it. */
WeirStatus workspace_run(Workspace *workspace, Error *error, void (*build)(void *), void *data);

_Noreturn void workspace_fail(Workspace *workspace, WeirStatus status, Place place,
                              const char *format, ...) PRINTF_LIKE(4, 5);

/* Fails unless `status` is WEIR_OK. */
void workspace_check(Workspace *workspace, WeirStatus status);

/* Zeroed, and never NULL. */
void *workspace_alloc(Workspace *workspace, size_t count, size_t item_bytes)
    __attribute__((returns_nonnull));

const char *workspace_string(Workspace *workspace, Text text);

#define NEW(workspace, Type) ((Type *)workspace_alloc(workspace, 1, sizeof(Type)))
#define NEW_ARRAY(workspace, Type, count) ((Type *)workspace_alloc(workspace, count, sizeof(Type)))

/* A list in a workspace. Its capacity is its count, rounded up to a power of two. */
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
    }

void *workspace_grow(Workspace *workspace, void *items, size_t count, size_t item_bytes)
    __attribute__((returns_nonnull));

/* The item is computed first, since that may itself push to the list. */
#define LIST_PUSH(workspace, list, ...)                                                            \
    do {                                                                                           \
        __typeof__(*(list)->items) pushed_ = (__VA_ARGS__);                                        \
        (list)->items = workspace_grow(workspace, (list)->items, (list)->count, ITEM_BYTES(list)); \
        (list)->items[(list)->count++] = pushed_;                                                  \
    } while (0)

#endif
