/* Learns how the job's processes end, which they cannot record themselves, and logs it in the
 * record folder.
 *
 * The command's status comes from waitpid. That of any other process on this node comes from a
 * pidfd, opened when its record appears; Linux tells it from release 6.15 on. */
#ifndef H5SAN_CLI_ENDINGS_H
#define H5SAN_CLI_ENDINGS_H

#include "cli/run_state.h"

/* Before the command starts. `folder` must last. */
void endings_watch(const char *folder);

/* Once SIGIO is blocked: a new record then raises it, and endings_collect should follow. */
void endings_ask_for_signal(void);
void endings_collect(void);

/* Takes a status from waitpid. */
void endings_add(int pid, int status);

/* Records that appeared during the run and are gone. */
size_t endings_removed_records(void);

/* Logs what a report could not tell from the records, unless that has been done. A run that ended
 * well needs no log. */
void endings_log(const struct run *run);

/* After ending a job: notes that its processes on other nodes no longer run. */
void endings_log_end_of_job(const struct run *run);

#endif
