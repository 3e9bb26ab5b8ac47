/* Bytes moved over time, in a fixed number of buckets that widen as the process goes on. */
#ifndef H5SAN_RUNTIME_TIMELINE_H
#define H5SAN_RUNTIME_TIMELINE_H

#include "runtime/call.h"

void timeline_add(const struct transfer *transfer);

#endif
