/* The event loop, on libwebsockets. */
#ifndef WEIR_SERVICE_NETWORK_H
#define WEIR_SERVICE_NETWORK_H

#include "front/front.h"

typedef struct Network Network;

/* NULL after saying why. It blocks SIGINT and SIGTERM, so call it before starting any thread. */
Network *network_open(Front *front, int listener);
void network_close(Network *network);

/* Serves until SIGINT or SIGTERM, then stops the worker and sends the last answers. */
void network_run(Network *network);

/* Has the loop look for news. Any thread may call it. */
void network_wake(void *network);

#endif
