/* Watches a running job through its records, explains a hang while it lasts, and ends it if asked.
 *
 * A job counts as hung only when its ranks have provably diverged, one of them is in a collective
 * call or in MPI, and none has begun or ended an HDF5 call or a blocking MPI call for the whole
 * wait. */
#ifndef H5SAN_CLI_HANG_H
#define H5SAN_CLI_HANG_H

#include "cli/run_state.h"

/* Looks at the job, and deals with a hang. Returns how long to wait before the next look. */
uint64_t run_watch(struct run *run);

#endif
