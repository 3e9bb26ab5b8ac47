/* Merges one record's findings, datasets and ledger rows with those of the other ranks. */
#ifndef H5SAN_REPORT_MERGE_H
#define H5SAN_REPORT_MERGE_H

#include "report/report.h"

/* Adds the record's findings, datasets and ledger rows. `done` processes came before it. */
void reader_merge(struct report *report, struct process *process, size_t done);

#endif
