/* Reads one process's trace, in memory that does not grow with it. */
#ifndef H5SAN_REPORT_TRACE_READER_H
#define H5SAN_REPORT_TRACE_READER_H

#include "record/trace_format.h"
#include "report/reader.h"

struct trace_reader {
    struct reader record; /* read to its end, so it knows the ids that the trace uses */
    struct lines lines;
    struct text path;
    bool was_asked_for;    /* the process ran with trace=1 */
    uint64_t wall, steady; /* the two clocks at one moment */
    uint64_t limit, state[TRACE_COUNTERS];
};

/* True if `lines` now stands after the header of this record's own trace. If one was asked for,
 * `lines.problem` says why not. Close it whatever the result. */
bool trace_reader_open(struct trace_reader *trace, struct report *report, struct process *process);
void trace_reader_close(struct trace_reader *trace);

#endif
