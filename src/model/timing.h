/* The kinds of time in HDF5, and the counters of the record's lines about it. */
#ifndef H5SAN_MODEL_TIMING_H
#define H5SAN_MODEL_TIMING_H

enum work {
    WORK_DATA,
    WORK_METADATA,
    WORK_CLOSE, /* or flush */
    WORK_COUNT
};

extern const char *const work_names[WORK_COUNT];

/* Of a `calls` line. */
enum {
    TIMING_CALLS,
    TIMING_NANOSECONDS,
    TIMING_FAILED,
    TIMING_COUNTERS
};

/* Of an `arrivals` line. */
enum {
    ARRIVAL_CALLS,
    ARRIVAL_NANOSECONDS,
    ARRIVAL_STARTS, /* the sum of the wall clock at each call's start, modulo 2^64 */
    ARRIVAL_COUNTERS
};

#endif
