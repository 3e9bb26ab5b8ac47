/* Adds a process's timeline to the job's, whose bins span all processes. */
#ifndef H5SAN_REPORT_TIMELINE_H
#define H5SAN_REPORT_TIMELINE_H

#include "report/reader.h"

bool merge_timeline(struct reader *reader, const struct fields *fields);

#endif
