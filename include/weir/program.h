/* A program routes streams of your own elements to tasks (weir/task.h). Such a stream is a channel.
 *
 * One thread at a time may use a program and what belongs to it. Tasks run and callbacks fire
 * inside the call that moved time on. A callback may put elements, but not free the program. */
#ifndef WEIR_PROGRAM_H
#define WEIR_PROGRAM_H

#include <weir/allocator.h>
#include <weir/time.h>

WEIR_BEGIN_DECLS

typedef struct WeirProgram WeirProgram;
typedef struct WeirChannel WeirChannel;

/* NULL if there is no memory, or if the allocator lacks a member. */
WEIR_API WeirProgram *weir_program_new(void);
WEIR_API WeirProgram *weir_program_new_with_allocator(const WeirAllocator *allocator);

/* Frees its channels and tasks too. Open windows do not report: finish first. */
WEIR_API void weir_program_free(WeirProgram *program);

/* Why the last failed call on the program, or on one of its channels or tasks, failed. */
WEIR_API const char *weir_program_error(const WeirProgram *program);

WEIR_API void weir_program_set_at_end(WeirProgram *program, WeirAtEnd at_end);

/* Ends every channel, so that the open windows report. */
WEIR_API WeirStatus weir_program_finish(WeirProgram *program);

/* The channel of that name, made if need be, for elements of that size. NULL if there is no memory,
 * or if the channel has another size. Calls that return a status take that NULL, and fail. */
WEIR_API WeirChannel *weir_program_channel(WeirProgram *program, const char *name,
                                           size_t element_bytes);

/* Options, before the first element. */

/* Progress is the greatest element time less this; 0 at first. Elements wait for progress. */
WEIR_API WeirStatus weir_channel_set_lateness(WeirChannel *channel, int64_t lateness_ms);

/* For elements that own something. `release` is called once for each element given to
 * weir_channel_put(), when no window holds it any more, or at once if the call refuses it. */
typedef void (*WeirReleaseFunc)(const void *element);
WEIR_API WeirStatus weir_channel_set_release(WeirChannel *channel, WeirReleaseFunc release);

/* For WEIR_WINDOW_PARTS: `part` gives an element's parts by index, and NULL past the last. */
typedef const void *(*WeirPartFunc)(const void *element, size_t index);
WEIR_API WeirStatus weir_channel_set_parts(WeirChannel *channel, WeirPartFunc part);

/* Consumers see each element as it arrives, late ones too, in the order that they were added. */
typedef void (*WeirConsumeFunc)(void *data, const void *element, WeirTime time);
WEIR_API WeirStatus weir_channel_add_consumer(WeirChannel *channel, WeirConsumeFunc consume,
                                              void *data);

/* Copies an element in, and runs the tasks that it sets off. WEIR_QUERY_FAILED says that a task
 * stopped. After that, WEIR_LATE and WEIR_PARTLY_LATE, the channel and the other tasks go on. */
WEIR_API WeirStatus weir_channel_put(WeirChannel *channel, const void *element, WeirTime time);

/* Moves progress to `time`, if that is later. */
WEIR_API WeirStatus weir_channel_advance(WeirChannel *channel, WeirTime time);

/* Says that no element will follow. A task flushes when all of its channels have ended. */
WEIR_API WeirStatus weir_channel_end(WeirChannel *channel);

/* How many elements were late or partly late. */
WEIR_API uint64_t weir_channel_late_count(const WeirChannel *channel);

WEIR_END_DECLS

#endif
