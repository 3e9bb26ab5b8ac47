/* What the two halves of the collective-mismatch check share. */
#ifndef H5SAN_CHECKS_PARALLEL_REPORT_COLLECTIVE_MISMATCH_H
#define H5SAN_CHECKS_PARALLEL_REPORT_COLLECTIVE_MISMATCH_H

#include "checks/parallel/report/streams.h"

/* Whether the process is one of those that must make the stream's calls. */
bool stream_includes(const struct shared_stream *stream, const struct process *process);
uint64_t stream_calls_of(const struct shared_stream *stream, const struct process *process);

void check_collective_deadlock(struct report *report);

#endif
