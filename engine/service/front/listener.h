/* The socket that the service listens on. */
#ifndef WEIR_SERVICE_LISTENER_H
#define WEIR_SERVICE_LISTENER_H

#include "settings.h"

typedef struct {
    int descriptor; /* -1 if there is none */
    bool is_loopback;
    char *address; /* as bound, such as "http://0.0.0.0:8175" */
    char *base;    /* the same, but with the machine's name in place of a wildcard */
} Listener;

/* Returns 0, or the exit status after saying what is wrong. Close the listener either way. */
int listener_open(Listener *listener, const Settings *settings);
void listener_close(Listener *listener);

#endif
