/* What every command starts from: an engine, and the queries that the command line names. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "options.h"

#include <weir/reader.h>
#include <weir/weir.h>

typedef struct {
    const char *path;
    WeirQuery *query;
    size_t warnings_said;
} QueryFile;

typedef struct {
    const Options *options;
    WeirEngine *engine;
    QueryFile *queries;
    size_t query_count;
} Job;

Job job_make(const Options *options);
void job_free(Job *job);

/* Reads and parses a query, and adds it to the job. */
ExitStatus job_add_query(Job *job, const char *path);

/* After a call on a query: says its new warnings, and why the call failed, if it did. */
ExitStatus job_check(const Job *job, QueryFile *file, WeirStatus status);

/* The IRI that an option means, which the caller frees. It may stand in <>, or be a prefixed name
 * of the first query. */
char *job_expand_iri(const Job *job, const char *text, size_t length);

/* The IRI of IRI=FILE, as the name of a stream or a query; NULL if there is none. */
char *job_binding_name(const Job *job, const char *binding, const char *file);

/* True if the query has a window on that stream. */
bool query_reads(const WeirQuery *query, const char *stream);

/* A reader with the job's limits and prefixes. `kind` and `number` keep its blank nodes apart. */
WeirReader *job_new_reader(const Job *job, const WeirReaderSink *sink, char kind, size_t number);

/* Sets an option of a reader, unless `value` is NULL. */
ExitStatus reader_set(WeirReader *reader, const char *option, const char *value);

/* Loads --data and --named. `format` may be NULL. */
ExitStatus job_load_data(const Job *job, const char *format);

#endif
