/* What the writer of a trace and its readers agree on. docs/formats.md has the lines and keys. */
#ifndef H5SAN_RECORD_TRACE_FORMAT_H
#define H5SAN_RECORD_TRACE_FORMAT_H

/* A trace's path is its record's with this added. */
#define TRACE_SUFFIX "-trace"
#define TRACE_MAGIC "h5san-trace"

enum {
    TRACE_FORMAT = 1
};

/* The counters of the record's `trace` line. */
enum {
    TRACE_LINES,
    TRACE_CALLS_LOST,
    TRACE_ERROR, /* the errno that ended the trace; 0 if nothing did, or trace_limit */
    TRACE_COUNTERS
};

/* The counters of a `call` line. Only a dataset's read or write has those from TRACED_BYTES on. */
enum {
    TRACED_STARTED,
    TRACED_NANOSECONDS,
    TRACED_OUTCOME,
    TRACED_BYTES,
    TRACED_DATASETS,
    TRACED_MODE, /* plus one */
    TRACED_LOCAL_CAUSE,
    TRACED_GLOBAL_CAUSE,
    TRACED_COUNTERS
};

enum {
    HAS_NOT_RETURNED,
    HAS_SUCCEEDED,
    HAS_FAILED
};

#endif
