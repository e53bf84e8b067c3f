/* Running an engine: batches of events and progress go in; reports and late events call back.
 * Once Java has thrown, nothing calls it again, and the exception leaves with the native call. */
#include "engine.h"

#include <weir/recovery.h>
#include <weir/weir.h>

#include <stdlib.h>
#include <string.h>

static bool has_thrown(const Engine *self)
{
    return (*self->env)->ExceptionCheck(self->env);
}

static void send_report(void *data, const WeirReport *report)
{
    Engine *self = data;
    JNIEnv *env = self->env;
    if (has_thrown(self))
        return;
    if (weir_writer_write_report(self->writer, report) != WEIR_OK)
        throw_failure(env, weir_writer_error(self->writer));
    jbyteArray text = bytes_to_java(env, &self->text);
    if (!text)
        return;
    (*env)->CallVoidMethod(env, self->object, self->report, (jlong)weir_report_time(report),
                           (jboolean)(weir_report_row_count(report) > 0), text);
    (*env)->DeleteLocalRef(env, text);
}

static void send_reject(Engine *self, WeirTime time)
{
    JNIEnv *env = self->env;
    graph_reject(&self->text, weir_engine_error(self->engine), self->graph, time);
    jbyteArray body = bytes_to_java(env, &self->text);
    if (!body)
        return;
    (*env)->CallVoidMethod(env, self->object, self->reject, body);
    (*env)->DeleteLocalRef(env, body);
}

/* Listens to the running query, and takes its streams' progress out of the events' hands. */
static void attach(Engine *self)
{
    size_t count = weir_query_window_count(self->query);
    self->streams = calloc(count, sizeof *self->streams);
    for (size_t i = 0; self->streams && i < count; i++) {
        self->streams[i] =
            weir_engine_stream(self->engine, weir_query_window_stream(self->query, i));
        if (!self->streams[i])
            break;
        weir_stream_set_manual_progress(self->streams[i], true);
        self->window_count++;
    }
    if (self->window_count < count)
        throw_failure(self->env, weir_status_text(WEIR_NO_MEMORY));
    else if (engine_open_writer(self))
        engine_check(self, weir_query_subscribe(self->query, send_report, self));
    self->text.length = 0;
}

JNIEXPORT void JNICALL Java_weir_flink_Engine_register(JNIEnv *env, jobject object, jlong handle)
{
    Engine *self = engine_enter(env, object, handle);
    if (engine_check(self, weir_query_register(self->query)))
        attach(self);
}

static void put_record(Engine *self, Record record, const char *body)
{
    WeirStatus status = (size_t)record.stream < self->window_count
                            ? graph_decode(self->graph, body, (size_t)record.length)
                            : WEIR_BAD_DATA;
    if (status != WEIR_OK) {
        throw_failure(self->env, status == WEIR_BAD_DATA
                                     ? "an event is damaged, or was read for another query"
                                     : weir_status_text(status));
        return;
    }
    status = weir_stream_put(self->streams[record.stream], self->graph, record.time);
    /* After the final watermark, the stream has ended and every event is late. */
    if (status != WEIR_LATE && status != WEIR_PARTLY_LATE && status != WEIR_BAD_STATE)
        engine_check(self, status);
    else if (!self->replaying)
        send_reject(self, record.time);
}

JNIEXPORT void JNICALL Java_weir_flink_Engine_put(JNIEnv *env, jobject object, jlong handle,
                                                  jobject batch, jint length)
{
    Engine *self = engine_enter(env, object, handle);
    const char *next = text_from_java(env, batch);
    for (const char *end = next + length; next < end && !has_thrown(self);) {
        Record record;
        memcpy(&record, next, sizeof record);
        put_record(self, record, next + sizeof record);
        next += sizeof record + (size_t)record.length;
    }
}

JNIEXPORT void JNICALL Java_weir_flink_Engine_advance(JNIEnv *env, jobject object, jlong handle,
                                                      jlong progress)
{
    Engine *self = engine_enter(env, object, handle);
    WeirStatus status = progress == WEIR_TIME_END ? weir_engine_finish(self->engine) : WEIR_OK;
    bool moves = progress != WEIR_TIME_END && progress >= WEIR_TIME_MIN;
    for (size_t i = 0; i < self->window_count && moves && status == WEIR_OK; i++)
        status = weir_stream_advance(self->streams[i],
                                     progress < WEIR_TIME_MAX ? progress : WEIR_TIME_MAX);
    engine_check(self, status);
}

JNIEXPORT jlong JNICALL Java_weir_flink_Engine_oldestNeeded(JNIEnv *env, jobject object,
                                                            jlong handle)
{
    return weir_query_oldest_needed(engine_enter(env, object, handle)->query);
}

JNIEXPORT void JNICALL Java_weir_flink_Engine_setReplaying(JNIEnv *env, jobject object,
                                                           jlong handle, jboolean replaying)
{
    Engine *self = engine_enter(env, object, handle);
    self->replaying = replaying;
    weir_query_set_replaying(self->query, replaying);
}

JNIEXPORT jbyteArray JNICALL Java_weir_flink_Engine_save(JNIEnv *env, jobject object, jlong handle)
{
    Engine *self = engine_enter(env, object, handle);
    engine_check(self, weir_engine_save(self->engine, bytes_write, &self->text));
    return bytes_to_java(env, &self->text);
}

/* The parsed query only serves to name the saved one. */
JNIEXPORT void JNICALL Java_weir_flink_Engine_restore(JNIEnv *env, jobject object, jlong handle,
                                                      jbyteArray saved)
{
    Engine *self = engine_enter(env, object, handle);
    char *name = strdup(weir_query_name(self->query));
    size_t length = (size_t)(*env)->GetArrayLength(env, saved);
    jbyte *bytes = name ? (*env)->GetByteArrayElements(env, saved, NULL) : NULL;
    if (!bytes) {
        throw_failure(env, weir_status_text(WEIR_NO_MEMORY));
        free(name);
        return;
    }
    weir_query_free(self->query);
    bool restored = engine_check(self, weir_engine_restore(self->engine, bytes, length));
    (*env)->ReleaseByteArrayElements(env, saved, bytes, JNI_ABORT);
    self->query = restored ? weir_engine_query(self->engine, name) : NULL;
    if (self->query)
        attach(self);
    else
        throw_failure(env, "the saved query has another name, or had ended: start a new job");
    free(name);
}
