#include "redland/world.h"

#include <pthread.h>
#include <stdbool.h>

/* The library's only global state. */
static pthread_mutex_t worlds_mutex = PTHREAD_MUTEX_INITIALIZER;

void world_ignore_message(void *data, raptor_log_message *message)
{
    (void)data;
    (void)message;
}

/* raptor would point libxml2's error handlers at this world, and put the old ones back when it is
 * freed. Worlds do not end in the order that they began, so that would leave them dangling. */
static bool configure(raptor_world *world)
{
    return !raptor_world_set_flag(world, RAPTOR_WORLD_FLAG_LIBXML_GENERIC_ERROR_SAVE, 0) &&
           !raptor_world_set_flag(world, RAPTOR_WORLD_FLAG_LIBXML_STRUCTURED_ERROR_SAVE, 0) &&
           !raptor_world_set_flag(world, RAPTOR_WORLD_FLAG_WWW_SKIP_INIT_FINISH, 1) &&
           !raptor_world_set_log_handler(world, NULL, world_ignore_message);
}

raptor_world *world_open(void)
{
    pthread_mutex_lock(&worlds_mutex);
    raptor_world *world = raptor_new_world();
    if (world && (!configure(world) || raptor_world_open(world) != 0)) {
        raptor_free_world(world);
        world = NULL;
    }
    pthread_mutex_unlock(&worlds_mutex);
    return world;
}

void world_close(raptor_world *world)
{
    if (!world)
        return;
    pthread_mutex_lock(&worlds_mutex);
    raptor_free_world(world);
    pthread_mutex_unlock(&worlds_mutex);
}
