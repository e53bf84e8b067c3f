#include "bridge.h"

#include <stdlib.h>
#include <string.h>

static bool bytes_grow(Bytes *bytes, size_t more)
{
    size_t capacity = 2 * (bytes->length + more);
    char *items = bytes->failed ? NULL : realloc(bytes->items, capacity);
    bytes->failed = !items;
    if (items) {
        bytes->items = items;
        bytes->capacity = capacity;
    }
    return items;
}

void bytes_append(Bytes *bytes, const void *items, size_t length)
{
    if (!length || (bytes->capacity - bytes->length < length && !bytes_grow(bytes, length)))
        return;
    memcpy(bytes->items + bytes->length, items, length);
    bytes->length += length;
}

void bytes_append_string(Bytes *bytes, const char *string)
{
    bytes_append(bytes, string, strlen(string) + 1);
}

WeirStatus bytes_write(void *bytes, const char *items, size_t length)
{
    bytes_append(bytes, items, length);
    return ((Bytes *)bytes)->failed ? WEIR_NO_MEMORY : WEIR_OK;
}

jbyteArray bytes_to_java(JNIEnv *env, Bytes *bytes)
{
    jbyteArray array = NULL;
    if (bytes->failed)
        throw_failure(env, weir_status_text(WEIR_NO_MEMORY));
    else if (bytes->length > INT32_MAX)
        throw_failure(env, "a report or a saved state is past Java's 2 GiB: use smaller windows");
    else if (!(*env)->ExceptionCheck(env))
        array = (*env)->NewByteArray(env, (jsize)bytes->length);
    if (array)
        (*env)->SetByteArrayRegion(env, array, 0, (jsize)bytes->length, (jbyte *)bytes->items);
    bytes->length = 0;
    return array;
}

const char *text_from_java(JNIEnv *env, jobject buffer)
{
    return buffer ? (*env)->GetDirectBufferAddress(env, buffer) : NULL;
}

void throw_failure(JNIEnv *env, const char *message)
{
    if ((*env)->ExceptionCheck(env))
        return;
    jclass type = (*env)->FindClass(env, "weir/flink/WeirException");
    jmethodID make = type ? (*env)->GetMethodID(env, type, "<init>", "([B)V") : NULL;
    jsize length = (jsize)strlen(message);
    jbyteArray text = make ? (*env)->NewByteArray(env, length) : NULL;
    if (!text)
        return;
    (*env)->SetByteArrayRegion(env, text, 0, length, (const jbyte *)message);
    jobject failure = (*env)->NewObject(env, type, make, text);
    if (failure)
        (*env)->Throw(env, failure);
}
