/* The files that ranks share, gathered while the records are read. */
#ifndef H5SAN_CHECKS_PARALLEL_REPORT_STREAMS_H
#define H5SAN_CHECKS_PARALLEL_REPORT_STREAMS_H

#include "checks/parallel/journal_format.h"
#include "report/check.h"

struct member {
    struct process *process;
    uint64_t id, count, chain, last;
    uint64_t by_address; /* like `chain`, with objects known by address; 0 if not recorded */
};

/* The nth file that one group of ranks opened in one launch. */
struct shared_stream {
    struct entry entry;
    const char *file;
    const struct ranks *group; /* may be empty if the list was too long to record */
    uint64_t launch;
    bool is_file; /* or else it holds the calls that duplicate the group's communicators */
    struct member *members; /* by rank */
    size_t member_count;
};

/* The file that has this id in the process's record, or NULL. */
const struct shared_stream *stream_with_id(struct report *report, const struct process *process,
                                           uint64_t id);

/* The file on which the process is in a collective call, or NULL. */
const struct shared_stream *stream_awaited(struct report *report, const struct process *process);

/* The first of all; table_next gives the others. */
const struct shared_stream *streams_first(struct report *report);

/* NULL if that process has not opened the file. */
const struct member *stream_member(const struct shared_stream *stream,
                                   const struct process *process);

/* Whether the process is one of those that must make the stream's calls. */
bool stream_includes(const struct shared_stream *stream, const struct process *process);
uint64_t stream_calls_of(const struct shared_stream *stream, const struct process *process);

#endif
