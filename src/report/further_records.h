/* A process writes a record for each HDF5 that it has. One stands for the process among the
 * report's, and holds the others. */
#ifndef H5SAN_REPORT_FURTHER_RECORDS_H
#define H5SAN_REPORT_FURTHER_RECORDS_H

#include "report/report.h"

/* Leaves one entry for each process. The entries must be in the order of their start. */
void further_records_gather(struct report *report);

/* Gives them the process's rank and launch, before they are read. */
void further_records_prepare(struct process *process);

/* Adds what they say of the process, once it and they have been read. */
void further_records_fold(struct report *report, struct process *process);

#endif
