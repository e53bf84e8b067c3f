/* A program over integers, with a log of what its outputs give: "2: 1 5; 4:; ". */
#ifndef TEST_FLOW_API_NUMBERS_H
#define TEST_FLOW_API_NUMBERS_H

#include "test/support/rig.h"

#include <weir/task.h>

typedef ARRAY(int) Numbers;

typedef struct {
    WeirProgram *program;
    WeirChannel *in;
    WeirChannel *out;
    WeirTask *task;
    Buffer log;
} Bench;

static inline void *numbers_make(void *data)
{
    (void)data;
    return memory_zeroed(NULL, 1, sizeof(Numbers));
}

static inline void numbers_destroy(void *numbers)
{
    memory_free(((Numbers *)numbers)->items);
    memory_free(numbers);
}

static inline WeirStatus numbers_add(void *numbers, const void *element, WeirTime time)
{
    (void)time;
    return ARRAY_PUSH(NULL, (Numbers *)numbers, *(const int *)element);
}

static const WeirRelationType NUMBERS = {
    .size = sizeof NUMBERS, .make = numbers_make, .destroy = numbers_destroy, .add = numbers_add};

#define WINDOW(...) (&(WeirWindow){.size = sizeof(WeirWindow), .content = &NUMBERS, __VA_ARGS__})

/* An output that logs the relation, and sends out its sum. */
static inline WeirStatus log_numbers(void *log, const void *relation, WeirTime time,
                                     WeirChannel *out)
{
    const Numbers *numbers = relation;
    int sum = 0;
    buffer_printf(log, "%lld:", (long long)time);
    for (size_t i = 0; i < numbers->count; i++) {
        buffer_printf(log, " %d", numbers->items[i]);
        sum += numbers->items[i];
    }
    buffer_puts(log, "; ");
    return weir_channel_put(out, &sum, time);
}

/* The task "t" logs the node named "result". `allocator` may be NULL. */
static inline void bench_init(Bench *bench, const WeirAllocator *allocator)
{
    *bench = (Bench){.program = weir_program_new_with_allocator(allocator)};
    bench->in = weir_program_channel(bench->program, "in", sizeof(int));
    bench->out = weir_program_channel(bench->program, "out", sizeof(int));
    bench->task = weir_task_new(bench->program, "t");
    weir_task_add_output(bench->task, "result", bench->out, log_numbers, &bench->log);
}

static inline void bench_free(Bench *bench)
{
    weir_program_free(bench->program);
    buffer_free(&bench->log);
}

/* Its result is one window on `in`. */
static inline void bench_start(Bench *bench, const WeirWindow *window)
{
    bench_init(bench, NULL);
    weir_task_add_window(bench->task, "result", bench->in, window);
    if (weir_task_start(bench->task) != WEIR_OK)
        fail_msg("%s", weir_program_error(bench->program));
}

/* Puts a number at its own time. */
static inline void put_number(WeirChannel *channel, int number)
{
    assert_int_equal(weir_channel_put(channel, &number, number), WEIR_OK);
}

#define bench_finish(bench, expected)                                                              \
    do {                                                                                           \
        assert_int_equal(weir_program_finish((bench)->program), WEIR_OK);                          \
        rig_expect(bench, expected);                                                               \
        bench_free(bench);                                                                         \
    } while (0)

/* Asserts that the start fails in these words, and frees the bench. */
static inline void bench_expect_refusal(Bench *bench, const char *words)
{
    assert_int_not_equal(weir_task_start(bench->task), WEIR_OK);
    assert_contains(weir_program_error(bench->program), words);
    put_number(bench->in, 1);
    bench_finish(bench, "");
}

#endif
