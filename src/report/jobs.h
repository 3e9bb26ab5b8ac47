/* Finds the records in a folder and sorts them into jobs. */
#ifndef H5SAN_REPORT_JOBS_H
#define H5SAN_REPORT_JOBS_H

#include "base/clock.h"
#include "report/report.h"

/* A process on another node counts as running this long after its last sign of life. */
#define SILENCE_OF_THE_DEAD (30 * SECOND)

/* Finds the folder's records and keeps those of one job: `job`, or the newest if that is NULL, or
 * all for "all". False, with the reason in `why`, if there are none. */
bool report_find(struct report *report, const char *job, struct text *why);

#endif
