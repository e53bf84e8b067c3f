/* A task: windows (S2R), operators from relations to relations (R2R), and outputs (R2S).
 *
 * Windows and operators have names, by which operators and outputs name their operands, in any
 * order. Whenever a window reports, each operator runs once, after its operands, and then each
 * output. The other windows give their latest snapshot, which is empty before their first.
 *
 * A task remembers its first fault in wiring, so it is enough to check weir_task_start(). Names and
 * structs are copied. Messages are in weir_program_error(). */
#ifndef WEIR_TASK_H
#define WEIR_TASK_H

#include <weir/program.h>
#include <weir/window.h>

WEIR_BEGIN_DECLS

typedef struct WeirTask WeirTask;

/* An operator fills `result`, which comes empty and lives until the evaluation ends. From any of
 * these, a status other than WEIR_OK stops the task and ends its outputs. */
typedef WeirStatus (*WeirUnaryFunc)(void *data, const void *operand, void *result);
typedef WeirStatus (*WeirBinaryFunc)(void *data, const void *left, const void *right, void *result);

/* An R2S operator puts what it likes of the relation on `out`, at the report's time or later. */
typedef WeirStatus (*WeirOutputFunc)(void *data, const void *relation, WeirTime time,
                                     WeirChannel *out);

/* The program owns it. NULL if there is no memory; calls that return a status take that NULL. */
WEIR_API WeirTask *weir_task_new(WeirProgram *program, const char *name);

WEIR_API WeirStatus weir_task_add_window(WeirTask *task, const char *name, WeirChannel *channel,
                                         const WeirWindow *window);

/* `type` is the result's. */
WEIR_API WeirStatus weir_task_add_unary(WeirTask *task, const char *name, const char *operand,
                                        const WeirRelationType *type, WeirUnaryFunc apply,
                                        void *data);
WEIR_API WeirStatus weir_task_add_binary(WeirTask *task, const char *name, const char *left,
                                         const char *right, const WeirRelationType *type,
                                         WeirBinaryFunc apply, void *data);

/* From the start on only this task may write `out`, whose progress and end follow the task's.
 * Other tasks may read it. */
WEIR_API WeirStatus weir_task_add_output(WeirTask *task, const char *operand, WeirChannel *out,
                                         WeirOutputFunc output, void *data);

/* Starts the task on the elements put from now on. WEIR_NOT_FOUND for an unknown operand, and
 * WEIR_BAD_ARGUMENT for a cycle of operators, or of tasks. */
WEIR_API WeirStatus weir_task_start(WeirTask *task);

/* The time of the evaluation under way, or else of the latest one. */
WEIR_API WeirTime weir_task_time(const WeirTask *task);

/* Adds what a window holds now, reported or not, to a relation of its content's type. The elements
 * stay at their addresses until the next put, advance or end. */
WEIR_API WeirStatus weir_task_read_window(WeirTask *task, const char *name, void *relation);

WEIR_END_DECLS

#endif
