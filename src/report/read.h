/* Turns the records that report_find chose into a finished report. */
#ifndef H5SAN_REPORT_READ_H
#define H5SAN_REPORT_READ_H

#include "report/report.h"

/* Reads and merges those records, and runs the checks that need all of them. */
void report_read(struct report *report);

#endif
