/* Sorts a file of any size in 64 KiB, turns its records into events, and then branches:
 *
 *     read -> sort -> to event -+-> mean by the minute -> publish
 *                               +-> hot ones -> to JSON -> write
 *
 * The input has lines of "milliseconds,sensor,degrees", in any order:
 *
 *     seq 50000 | shuf | awk '{ print $1 * 10 ",s" $1 % 7 "," $1 % 41 }' > readings.csv
 *     pipeline readings.csv hot.jsonl */
#include <weir/pipeline.h>
#include <weir/time.h>

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUDGET_BYTES = 64 * 1024,
    MINUTE_MS = 60000,
    HOT_DEGREES = 40
};

typedef struct {
    WeirTime time;
    char sensor[32];
    double degrees;
} Record;

typedef struct {
    Record record;
    WeirTime minute;
} Event;

typedef struct {
    WeirTime minute;
    unsigned long count;
    double sum;
} Mean;

typedef struct {
    const char *path;
    FILE *file;
} File;

static WeirStatus fail_on_file(WeirStage *stage, const File *file)
{
    return weir_stage_fail(stage, WEIR_IO_ERROR, "%s: %s", file->path, strerror(errno));
}

static bool parse_record(const char *line, Record *record)
{
    char *end = NULL;
    int length = 0;
    record->time = strtoll(line, &end, 10);
    if (end == line || record->time < 0 || record->time > WEIR_TIME_MAX ||
        sscanf(end, ",%31[A-Za-z0-9_],%n", record->sensor, &length) != 1 || !length)
        return false;
    const char *number = end + length;
    record->degrees = strtod(number, &end);
    return end != number && isfinite(record->degrees) && strchr("\r\n", *end);
}

static WeirStatus read_records(void *data, WeirStage *stage, const void *none, size_t bytes)
{
    (void)none, (void)bytes;
    File *input = data;
    input->file = fopen(input->path, "r");
    if (!input->file)
        return fail_on_file(stage, input);
    char line[256];
    WeirStatus status = WEIR_OK;
    for (long number = 1; status == WEIR_OK && fgets(line, sizeof line, input->file); number++) {
        Record record = {0};
        if (!parse_record(line, &record))
            return weir_stage_fail(stage, WEIR_BAD_DATA,
                                   "%s:%ld: expected milliseconds,sensor,degrees", input->path,
                                   number);
        status = weir_stage_emit(stage, &record, sizeof record);
    }
    return ferror(input->file) ? fail_on_file(stage, input) : status;
}

static int by_time(void *data, const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
    (void)data, (void)a_bytes, (void)b_bytes;
    WeirTime left = ((const Record *)a)->time;
    WeirTime right = ((const Record *)b)->time;
    return (left > right) - (left < right);
}

static WeirStatus to_event(void *data, const void *element, size_t bytes, void *result)
{
    (void)data, (void)bytes;
    const Record *record = element;
    *(Event *)result = (Event){*record, record->time - record->time % MINUTE_MS};
    return WEIR_OK;
}

/* It is also the complete hook, which lets the last minute out. */
static WeirStatus emit_mean(void *data, WeirStage *stage)
{
    Mean mean = *(Mean *)data;
    *(Mean *)data = (Mean){0};
    return mean.count ? weir_stage_emit(stage, &mean, sizeof mean) : WEIR_OK;
}

static WeirStatus add_to_mean(void *data, WeirStage *stage, const void *element, size_t bytes)
{
    (void)bytes;
    Mean *mean = data;
    const Event *event = element;
    WeirStatus status = event->minute == mean->minute ? WEIR_OK : emit_mean(mean, stage);
    *mean = (Mean){event->minute, mean->count + 1, mean->sum + event->record.degrees};
    return status;
}

static WeirStatus publish(void *file, WeirStage *stage, const void *element, size_t bytes)
{
    (void)stage, (void)bytes;
    const Mean *mean = element;
    char minute[WEIR_TIME_TEXT_SIZE];
    weir_time_format(mean->minute, minute);
    fprintf(file, "%s: %lu readings, mean %.2f\n", minute, mean->count,
            mean->sum / (double)mean->count);
    return WEIR_OK;
}

static bool is_hot(void *data, const void *element, size_t bytes)
{
    (void)data, (void)bytes;
    return ((const Event *)element)->record.degrees >= HOT_DEGREES;
}

static WeirStatus to_json(void *data, WeirStage *stage, const void *element, size_t bytes)
{
    (void)data, (void)bytes;
    const Record *record = &((const Event *)element)->record;
    char line[128];
    int length = snprintf(line, sizeof line, "{\"time\":%lld,\"sensor\":\"%s\",\"degrees\":%g}\n",
                          (long long)record->time, record->sensor, record->degrees);
    return weir_stage_emit(stage, line, (size_t)length);
}

static WeirStatus open_output(void *data, WeirStage *stage)
{
    File *output = data;
    output->file = fopen(output->path, "w");
    return output->file ? WEIR_OK : fail_on_file(stage, output);
}

static WeirStatus write_output(void *data, WeirStage *stage, const void *element, size_t bytes)
{
    const File *output = data;
    return fwrite(element, 1, bytes, output->file) == bytes ? WEIR_OK : fail_on_file(stage, output);
}

static WeirStatus flush_output(void *data, WeirStage *stage)
{
    const File *output = data;
    return fflush(output->file) == 0 ? WEIR_OK : fail_on_file(stage, output);
}

#define FUNCS(...) (&(WeirStageFuncs){.size = sizeof(WeirStageFuncs), __VA_ARGS__})

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: pipeline READINGS.csv HOT.jsonl\n", stderr);
        return 2;
    }
    File input = {.path = argv[1]};
    File output = {.path = argv[2]};
    Mean mean = {0};

    WeirPipeline *pipeline = weir_pipeline_new();
    WeirStage *records =
        weir_pipeline_source(pipeline, "read", FUNCS(.data = &input, .process = read_records));
    WeirStage *sorted = weir_stage_sort(records, "sort", BUDGET_BYTES, by_time, NULL);
    WeirStage *events = weir_stage_map(sorted, "to event", sizeof(Event), to_event, NULL);

    WeirStage *means = weir_stage_then(
        events, "mean", FUNCS(.data = &mean, .process = add_to_mean, .complete = emit_mean));
    weir_stage_then(means, "publish", FUNCS(.data = stdout, .process = publish));

    WeirStage *hot = weir_stage_filter(events, "hot ones", is_hot, NULL);
    WeirStage *lines = weir_stage_then(hot, "to JSON", FUNCS(.process = to_json));
    weir_stage_then(lines, "write",
                    FUNCS(.data = &output, .begin = open_output, .process = write_output,
                          .complete = flush_output));

    WeirStatus status = weir_pipeline_run(pipeline);
    if (status != WEIR_OK)
        fprintf(stderr, "pipeline: %s\n", weir_pipeline_error(pipeline));
    weir_pipeline_free(pipeline);
    if (input.file)
        fclose(input.file);
    if (output.file)
        fclose(output.file);
    return status != WEIR_OK;
}
