/* The collective mismatch that no single file shows: ranks wait for each other on two files, or in
 * MPI's calls. */
#ifndef H5SAN_CHECKS_PARALLEL_REPORT_COLLECTIVE_DEADLOCK_H
#define H5SAN_CHECKS_PARALLEL_REPORT_COLLECTIVE_DEADLOCK_H

#include "report/report.h"

void check_collective_deadlock(struct report *report);

#endif
