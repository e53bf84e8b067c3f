/* The native half of Engine: one engine, one query, and a writer for its reports. */
#ifndef ENGINE_FLINK_ENGINE_H
#define ENGINE_FLINK_ENGINE_H

#include "bridge.h"
#include "weir_flink_Engine.h"

typedef struct {
    WeirEngine *engine;
    WeirQuery *query;
    WeirStream **streams; /* by window, once the query runs */
    size_t window_count;
    WeirGraph *graph;
    WeirFormat format;
    WeirWriter *writer;
    Bytes text;
    bool replaying;

    /* Of the call that is under way, for the reports that it sets off. */
    JNIEnv *env;
    jobject object;
    jmethodID report;
    jmethodID reject;
} Engine;

/* Each native method but the first starts with this. */
Engine *engine_enter(JNIEnv *env, jobject object, jlong handle);

/* Throws the engine's error unless `status` is WEIR_OK. */
bool engine_check(const Engine *self, WeirStatus status);

/* Makes the writer, and leaves the header of its format in `text`. */
bool engine_open_writer(Engine *self);

#endif
