/* The command that `h5san run` starts. */
#ifndef H5SAN_CLI_CHILD_H
#define H5SAN_CLI_CHILD_H

#include "cli/run_state.h"

/* Returns 0, or the errno that kept the command from starting. */
int child_start(struct child *child, char **command);

/* Waits up to that long for the command to end or a signal to come, and passes the signal on. */
void child_wait(struct child *child, uint64_t nanoseconds);

/* Ends the command and its descendants, and waits. A launcher ends the ranks on other nodes. */
void child_stop(struct child *child);

/* Suspends them all, and returns after that long. Only child_stop may follow. */
void child_suspend(struct child *child, uint64_t nanoseconds);

#endif
