/* Named streams of users' elements. An element is copied once, however many windows hold it. */
#include "flow/program/internal.h"

#include <string.h>

static WeirChannel *new_channel(WeirProgram *program, const char *name, size_t element_bytes)
{
    WeirChannel *channel = memory_alloc(&program->memory, sizeof *channel);
    if (!channel)
        return NULL;
    *channel = (WeirChannel){.program = program,
                             .name = memory_copy_string(&program->memory, name),
                             .element_bytes = element_bytes,
                             .stream = stream_make(&program->memory)};
    if (channel->name && ARRAY_PUSH(&program->memory, &program->channels, channel) == WEIR_OK)
        return channel;
    channel_free(channel);
    return NULL;
}

WeirChannel *weir_program_channel(WeirProgram *program, const char *name, size_t element_bytes)
{
    if (!program)
        return NULL;
    for (size_t i = 0; i < program->channels.count; i++) {
        WeirChannel *channel = program->channels.items[i];
        if (strcmp(channel->name, name) != 0)
            continue;
        if (channel->element_bytes == element_bytes)
            return channel;
        error_set(&program->error, WEIR_CONFLICT,
                  "the channel '%s' has elements of %zu bytes, not %zu", name,
                  channel->element_bytes, element_bytes);
        return NULL;
    }
    WeirChannel *channel =
        element_bytes < SIZE_MAX / 2 ? new_channel(program, name, element_bytes) : NULL;
    if (!channel)
        error_default(&program->error, WEIR_NO_MEMORY);
    return channel;
}

void channel_free(WeirChannel *channel)
{
    stream_free(&channel->stream);
    memory_free(channel->consumers.items);
    memory_free(channel->name);
    memory_free(channel);
}

static WeirStatus refuse(const WeirChannel *channel, WeirStatus status, const char *why)
{
    return error_set(&channel->program->error, status, "the channel '%s' %s", channel->name, why);
}

static WeirStatus check_unused(const WeirChannel *channel)
{
    if (!channel)
        return WEIR_BAD_ARGUMENT;
    if (channel->stream.count)
        return refuse(channel, WEIR_BAD_STATE, "takes options only before its first element");
    return WEIR_OK;
}

WeirStatus weir_channel_set_lateness(WeirChannel *channel, int64_t lateness_ms)
{
    TRY(check_unused(channel));
    if (lateness_ms < 0 || lateness_ms > WEIR_TIME_MAX)
        return refuse(channel, WEIR_BAD_ARGUMENT, "needs a lateness from 0 to WEIR_TIME_MAX");
    channel->stream.lateness_ms = lateness_ms;
    return WEIR_OK;
}

WeirStatus weir_channel_set_release(WeirChannel *channel, WeirReleaseFunc release)
{
    TRY(check_unused(channel));
    channel->release = release;
    return WEIR_OK;
}

WeirStatus weir_channel_set_parts(WeirChannel *channel, WeirPartFunc part)
{
    TRY(check_unused(channel));
    if (!part)
        return refuse(channel, WEIR_BAD_ARGUMENT, "needs a function for its parts");
    channel->part = part;
    return WEIR_OK;
}

WeirStatus weir_channel_add_consumer(WeirChannel *channel, WeirConsumeFunc consume, void *data)
{
    if (!channel)
        return WEIR_BAD_ARGUMENT;
    if (!consume)
        return refuse(channel, WEIR_BAD_ARGUMENT, "needs a function as its consumer");
    WeirProgram *program = channel->program;
    return error_default(&program->error, ARRAY_PUSH(&program->memory, &channel->consumers,
                                                     (Consumer){consume, data}));
}

static WeirStatus check_writable(const WeirChannel *channel, const WeirTask *writer, WeirTime time)
{
    if (channel->producer && channel->producer != writer)
        return error_set(
            &channel->program->error, WEIR_BAD_STATE,
            "the channel '%s' is the output of the task '%s', which alone may write it",
            channel->name, channel->producer->name);
    if (time < WEIR_TIME_MIN || time > WEIR_TIME_MAX)
        return refuse(channel, WEIR_BAD_ARGUMENT,
                      "takes times from WEIR_TIME_MIN to WEIR_TIME_MAX");
    return WEIR_OK;
}

static void destroy_element(Element *element)
{
    ChannelElement *whole = (ChannelElement *)element;
    if (whole->channel->release)
        whole->channel->release(whole->value);
    memory_free(whole);
}

static WeirStatus copy_element(WeirChannel *channel, const void *value, WeirTime time,
                               ChannelElement **copy)
{
    TRY(check_writable(channel, channel->program->emitting, time));
    if (channel->stream.ended)
        return refuse(channel, WEIR_BAD_STATE, "has ended");
    ChannelElement *made =
        memory_alloc(&channel->program->memory, sizeof *made + channel->element_bytes);
    if (!made)
        return WEIR_NO_MEMORY;
    made->element = (Element){.references = 1, .time = time, .destroy = destroy_element};
    made->channel = channel;
    if (channel->element_bytes)
        memcpy(made->value, value, channel->element_bytes);
    while (channel->part && channel->part(made->value, made->element.parts))
        made->element.parts++;
    *copy = made;
    return WEIR_OK;
}

static WeirStatus put(WeirChannel *channel, const void *value, WeirTime time)
{
    ChannelElement *copy = NULL;
    WeirStatus status = copy_element(channel, value, time, &copy);
    if (!copy) {
        if (channel->release)
            channel->release(value);
        return status;
    }
    status = stream_put(&channel->stream, &copy->element);
    for (size_t i = 0; i < channel->consumers.count; i++)
        channel->consumers.items[i].consume(channel->consumers.items[i].data, copy->value, time);
    element_release(&copy->element);
    return status;
}

WeirStatus weir_channel_put(WeirChannel *channel, const void *element, WeirTime time)
{
    if (!channel)
        return WEIR_BAD_ARGUMENT;
    bool was_busy = program_enter(channel->program);
    return program_settle(channel->program, was_busy, put(channel, element, time));
}

WeirStatus weir_channel_advance(WeirChannel *channel, WeirTime time)
{
    TRY(channel ? check_writable(channel, NULL, time) : WEIR_BAD_ARGUMENT);
    stream_advance(&channel->stream, time);
    return program_settle(channel->program, program_enter(channel->program), WEIR_OK);
}

WeirStatus weir_channel_end(WeirChannel *channel)
{
    TRY(channel ? check_writable(channel, NULL, 0) : WEIR_BAD_ARGUMENT);
    stream_end(&channel->stream);
    return program_settle(channel->program, program_enter(channel->program), WEIR_OK);
}

uint64_t weir_channel_late_count(const WeirChannel *channel)
{
    return channel->stream.late_count;
}
