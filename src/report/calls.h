/* The time in HDF5 by function and stack: the report's `calls`. */
#ifndef H5SAN_REPORT_CALLS_H
#define H5SAN_REPORT_CALLS_H

#include "report/reader.h"

bool merge_calls(struct reader *reader, const struct fields *fields);

bool merge_arrivals(struct reader *reader, const struct fields *fields);

/* Adds an `io` or a `once` line, which is where a record has its transfers. */
void calls_add_transfers(struct reader *reader, const struct definition *site,
                         enum direction direction, bool is_further, bool are_collective,
                         const uint64_t *sums);

/* Once all records are read, and before the checks. */
void calls_conclude(struct report *report);

/* The whole job's nanoseconds, summed over the processes that the filter admits. */
struct time_spent {
    size_t processes;
    uint64_t run, hdf5;
    uint64_t work[WORK_COUNT], waiting; /* these add up to `hdf5` */
    const struct process *slowest;      /* with the most time in HDF5; NULL if any is unknown */
};

struct time_spent time_spent(const struct report *report);

/* The time in closes and flushes that no dataset was charged with, if it is enough to make the
 * rates of writes look better than they are; else 0. */
uint64_t time_left_out_of_rates(const struct report *report);

/* Whether `more` is worth a word beside a rate that was taken over `nanoseconds`. */
bool distorts_rate(uint64_t more, uint64_t nanoseconds);

/* Never NULL. */
const struct call_share *slowest_share(const struct report_call *call);

#endif
