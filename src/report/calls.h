/* The time in HDF5 by function and stack: the report's `calls`. */
#ifndef H5SAN_REPORT_CALLS_H
#define H5SAN_REPORT_CALLS_H

#include "report/reader.h"

bool merge_calls(struct reader *reader, const struct fields *fields);

/* Adds an `io` line, which is where a record has its transfers. */
void calls_add_transfers(struct reader *reader, const struct definition *site,
                         enum direction direction, bool are_collective, const uint64_t *sums);

/* Once all records are read, and before the checks. */
void calls_conclude(struct report *report);

#endif
