/* `weir serve`: the engine as an HTTP service.
 *
 *   http/    bytes to requests and answers to bytes; knows no socket
 *   front/   the network thread: connections, subscribers, and what it answers by itself
 *   state/   the engine's thread: streams, queries, static data and the store
 *
 * The two threads share only the queues of state/worker.h. */
#ifndef WEIR_SERVICE_SERVE_H
#define WEIR_SERVICE_SERVE_H

/* argv[0] is "serve". Returns the exit status, after SIGINT or SIGTERM or a fault. */
int serve_main(int argc, char **argv);

#endif
