/* Making and freeing raptor's worlds, on which rasqal's stand. They set up and tear down libxml2
 * and other libraries for the whole process, so two threads must not do it at once. */
#ifndef REDLAND_WORLD_H
#define REDLAND_WORLD_H

#include <raptor2.h>

/* An open world that prints nothing and has not set up the network. NULL if there is no memory. */
raptor_world *world_open(void);

/* `world` may be NULL. */
void world_close(raptor_world *world);

/* A raptor_log_handler that drops the message. */
void world_ignore_message(void *data, raptor_log_message *message);

#endif
