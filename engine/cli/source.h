/* A file, a pipe, or files one after another, read and parsed on a thread of its own. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "channel.h"
#include "job.h"

typedef struct {
    const Options *options;
    const char *name;
    Strings files;
    bool is_directory;
    bool is_pipe;     /* or anything else that can fall silent */
    bool is_streamed; /* events leave in the order read */
    uint64_t size;    /* of its regular files */
    _Atomic uint64_t bytes_read;
    Channel channel;

    WeirReader *reader;
    pthread_t thread;
    bool has_thread;
    const char *current; /* the file that events are said to be from */
} Source;

/* Adds a file, or a directory's files, to a zeroed source. */
ExitStatus source_add(Source *source, const char *path);

/* Makes the reader. `map` is the text of --map; it and `time_property` may be NULL. */
ExitStatus source_prepare(Source *source, const Job *job, size_t number, const char *map,
                          const char *time_property);

/* The thread's last item is an ITEM_END or an ITEM_FAILURE. */
ExitStatus source_start(Source *source, Bell *bell, size_t batch_capacity);

/* Stops the thread. Raise the interrupt first, or it may be waiting for a pipe. */
void source_free(Source *source);

/* For source_prepare(): what the reader finds goes into the channel. */
WeirReaderSink source_sink(Source *source);

#endif
