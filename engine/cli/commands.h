/* The commands, each given a job that has no queries yet. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "job.h"

ExitStatus command_run(Job *job);
ExitStatus command_query(Job *job);
ExitStatus command_check(Job *job);
ExitStatus command_explain(Job *job);

#endif
