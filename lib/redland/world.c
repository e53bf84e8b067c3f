#include "redland/world.h"

#include <pthread.h>

/* The library's only global state. */
static pthread_mutex_t worlds_mutex = PTHREAD_MUTEX_INITIALIZER;

void world_ignore_message(void *data, raptor_log_message *message)
{
    (void)data;
    (void)message;
}

raptor_world *world_open(void)
{
    pthread_mutex_lock(&worlds_mutex);
    raptor_world *world = raptor_new_world();
    if (world && (raptor_world_set_flag(world, RAPTOR_WORLD_FLAG_WWW_SKIP_INIT_FINISH, 1) ||
                  raptor_world_set_log_handler(world, NULL, world_ignore_message) ||
                  raptor_world_open(world))) {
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
