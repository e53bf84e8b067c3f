#include "flow/stream.h"

#include <assert.h>
#include <string.h>

Stream stream_make(Memory *memory)
{
    return (Stream){.memory = memory, .progress = WEIR_TIME_START, .newest = WEIR_TIME_START};
}

void stream_free(Stream *stream)
{
    assert(stream->inlets.count == 0);
    memory_free(stream->inlets.items);
}

WeirStatus stream_connect(Stream *stream, Inlet *inlet)
{
    TRY(ARRAY_PUSH(stream->memory, &stream->inlets, inlet));
    inlet->stream = stream;
    inlet->news = true;
    return WEIR_OK;
}

void stream_disconnect(Inlet *inlet)
{
    Stream *stream = inlet->stream;
    for (size_t i = 0; stream && i < stream->inlets.count; i++)
        if (stream->inlets.items[i] == inlet)
            ARRAY_REMOVE(&stream->inlets, i);
    inlet->stream = NULL;
}

static void tell_inlets(const Stream *stream)
{
    for (size_t i = 0; i < stream->inlets.count; i++)
        stream->inlets.items[i]->news = true;
}

static unsigned deliver(const Stream *stream, Inlet *inlet, Element *element)
{
    unsigned fate = 0;
    for (size_t i = 0; i < inlet->specs.count; i++)
        fate |= spec_fate(inlet->specs.items[i], element->time, stream->progress);
    QueueItem item = {MAX(element->time, stream->progress), stream->count, element};
    if ((fate & FATE_USED) && inlet->status == WEIR_OK)
        inlet->status = queue_push(&inlet->queue, item);
    inlet->news = inlet->received = true;
    return fate;
}

WeirStatus stream_put(Stream *stream, Element *element)
{
    assert(!stream->ended);
    unsigned fate = 0;
    for (size_t i = 0; i < stream->inlets.count; i++)
        fate |= deliver(stream, stream->inlets.items[i], element);
    stream->count++;
    stream->newest = MAX(stream->newest, element->time);
    if (!stream->manual_progress)
        stream->progress = MAX(stream->progress, element->time - stream->lateness_ms);

    if (!(fate & FATE_MISSED))
        return WEIR_OK;
    stream->late_count++;
    return fate & FATE_USED ? WEIR_PARTLY_LATE : WEIR_LATE;
}

void stream_advance(Stream *stream, WeirTime time)
{
    if (!stream->ended && time > stream->progress) {
        stream->progress = time;
        tell_inlets(stream);
    }
}

void stream_end(Stream *stream)
{
    stream->ended = true;
    tell_inlets(stream);
}
