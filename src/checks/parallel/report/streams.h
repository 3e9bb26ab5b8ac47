/* The files that ranks share, gathered while the records are read, and the checks across ranks. */
#ifndef H5SAN_CHECKS_PARALLEL_REPORT_STREAMS_H
#define H5SAN_CHECKS_PARALLEL_REPORT_STREAMS_H

#include "checks/parallel/journal_format.h"
#include "report/reader.h"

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
    struct member *members; /* by rank */
    size_t member_count;
};

/* Each merges one line of a record. False if the line is not well formed. */
bool merge_group(struct reader *reader, const struct fields *fields);
bool merge_stream(struct reader *reader, const struct fields *fields);
bool merge_write(struct reader *reader, const struct fields *fields);
void streams_free(struct report *report);
void writes_free(struct report *report);

/* Once all records are read: ranks that only reached the same objects through other links get
 * equal chains. */
void streams_see_through_links(struct report *report);

/* NULL if that process has not opened the file. */
const struct member *stream_member(const struct shared_stream *stream,
                                   const struct process *process);

/* Appends "is in H5Dwrite on /x at solver.c:88", "has finished", "died in ...". */
void process_whereabouts(struct text *out, const struct process *process);

void check_collective_order(struct report *report);
void check_overlapping_writes(struct report *report);

#endif
