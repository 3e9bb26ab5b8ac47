/* For whom each rank waits, in MPI's calls and HDF5's, and whether that goes round in a circle. */
#ifndef H5SAN_CHECKS_PARALLEL_REPORT_WAITS_H
#define H5SAN_CHECKS_PARALLEL_REPORT_WAITS_H

#include "report/report.h"

/* Ranks of which each cannot go on before the next does, nor the last before the first. The caller
 * frees the array. NULL if no such cycle is proven. */
const struct process **waits_find_cycle(struct report *report, size_t *length);

#endif
