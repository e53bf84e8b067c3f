/* Events that were rejected or late: every one is counted, the first few are told, and --rejects
 * keeps them all, each after a comment that gives the reason. */
#ifndef CLI_REJECTS_H
#define CLI_REJECTS_H

#include "channel.h"
#include "outfile.h"

#include <weir/writer.h>

typedef enum {
    LOSS_REJECTED,
    LOSS_LATE,
    LOSS_PARTLY_LATE
} Loss;

typedef struct {
    const Options *options;
    uint64_t counts[3]; /* for each Loss */
    int64_t greatest_delay_ms;
    Outfile file;
    WeirWriter *writer; /* for events whose input the reader no longer had */
} Rejects;

ExitStatus rejects_open(Rejects *rejects, const Options *options);
ExitStatus rejects_close(Rejects *rejects);

/* `reason` reads "file:3:14: cause". False if the run must stop. */
bool rejects_add(Rejects *rejects, Loss loss, const Item *item, const char *reason);

/* Says how many there were, if any; the result is EXIT_REJECTS then. */
ExitStatus rejects_conclude(const Rejects *rejects);

#endif
