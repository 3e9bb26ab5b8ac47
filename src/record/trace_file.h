/* This process's trace: a file beside the record, in its syntax and with its ids, that grows with
 * every call until it reaches its limit. Whatever is stored outlives a kill. The caller holds
 * h5san's lock. */
#ifndef H5SAN_RECORD_TRACE_FILE_H
#define H5SAN_RECORD_TRACE_FILE_H

#include "record/record.h"
#include "record/trace_format.h"

/* Needs an open record. A trace that cannot be created loses every call, and the record says so. */
void trace_open(const struct options *options, void (*complain)(const char *format, ...));

/* Whether lines can be added. */
bool trace_has_room(void);

/* The steady clock when it was opened. */
uint64_t trace_origin(void);

/* Like record_line and record_commit. The position is 0 if the line was not stored. */
struct text *trace_line(const char *kind);
position trace_commit(size_t offset);

/* Sets `count` of the counters at `counters`, from number `first` on and in that order. */
void trace_count(position counters, size_t first, const uint64_t *values, size_t count);

void trace_lose_call(void);
void trace_finish(void);

/* In the child of a fork: the trace stays the parent's. */
void trace_disown(void);

#endif
