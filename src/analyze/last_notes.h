/* Which notes on failed calls are shown when a process ends badly. */
#ifndef H5SAN_ANALYZE_LAST_NOTES_H
#define H5SAN_ANALYZE_LAST_NOTES_H

#include "analyze/report.h"

/* Takes each finding of a record, with the `seen` counters of its line. */
void keep_if_latest(struct process *process, struct report_finding *item, const uint64_t seen[4]);

/* Once all records are read. */
void raise_last_notes(struct report *report);

#endif
