/* A run's log holds what no record can say: how a process ended, that a job hung, that a process
 * could not be checked. It has a record's syntax, and each writer has a file of its own. */
#ifndef H5SAN_RECORD_RUN_LOG_H
#define H5SAN_RECORD_RUN_LOG_H

#include "record/line.h"

#define RUN_LOG_SUFFIX ".h5san-log"

/* Starts a line about what has happened to `job` (may be empty) since the time `from`. */
void run_log_begin(struct text *line, const char *kind, const char *job, uint64_t from);

/* Appends the line to this process's log, and frees it. */
void run_log_write(const char *folder, struct text *line);

#endif
