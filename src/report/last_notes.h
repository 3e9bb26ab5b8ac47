/* Which note on a failed call is shown when a process ends badly. */
#ifndef H5SAN_REPORT_LAST_NOTES_H
#define H5SAN_REPORT_LAST_NOTES_H

#include "report/reader.h"

/* Takes each finding of a record, with the counters of its line. */
void keep_if_latest(struct process *process, struct report_finding *item,
                    const uint64_t seen[SEEN_COUNTERS]);

bool merge_traceback(struct reader *reader, const struct fields *fields);

/* Once all records are read. Frees what the two above have kept. */
void raise_last_notes(struct report *report);

/* Gives a process what was kept for one of its further records. */
void last_notes_move(struct process *process, struct process *further);

#endif
