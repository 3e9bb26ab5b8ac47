/* Has child processes walk one file, until one of them gets through it. */
#ifndef H5SAN_CLI_INSPECT_CHILD_H
#define H5SAN_CLI_INSPECT_CHILD_H

#include "cli/cli.h"

#include <signal.h>

/* The signal that has told the command to stop, or 0. */
extern volatile sig_atomic_t inspect_interrupted;

/* Fills in `file`, which has its name, and adds a finding for each crash and stall. `patience` is
 * in nanoseconds. False if that HDF5 does not run under h5san. */
bool inspect_in_child(struct report *report, struct inspected_file *file, const char *library,
                      uint64_t patience);

/* Erases the line of progress. */
void inspect_progress_end(void);

#endif
