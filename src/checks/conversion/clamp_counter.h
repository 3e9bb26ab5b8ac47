/* Counts the values that HDF5 clamps during one call, through the transfer list's conversion
 * callback. A callback of the program's own is still asked first, and obeyed. */
#ifndef H5SAN_CHECKS_CONVERSION_CLAMP_COUNTER_H
#define H5SAN_CHECKS_CONVERSION_CLAMP_COUNTER_H

#include "checks/conversion/conversion.h"

/* A dataset or attribute whose conversion may clamp, and what the callback saw of it. */
struct watched {
    void *object;
    hid_t memory_type;
    uint64_t count; /* selected elements */
    struct loss clamped;
};

/* Zeroed before use. The owner fills `watched` and `is_read`, and frees `watched`. */
struct clamp_counter {
    struct watched *watched;
    size_t watched_count;
    struct loss unplaced;    /* clamps of a _multi call that could be any dataset's */
    struct loss *only_tally; /* once that of a single dataset has its first value */
    hid_t from, to;          /* the types that the callback was last given */
    hid_t sieved;            /* `from` if its numbers have lanes, or 0 */
    struct type_pair *pair;
    bool is_read, is_attached;
    hid_t list; /* that has our callback */
    struct conversion_callback theirs;
    bool they_clamp, they_round; /* the program's callback handled such a value */
};

/* May give the call another transfer list. */
ASIDE void clamp_counter_attach(struct clamp_counter *counter, struct call *call);

/* Gives the list its own callback back. */
void clamp_counter_detach(const struct clamp_counter *counter);
bool clamp_counter_saw_clamps(const struct clamp_counter *counter);

/* HDF5 is shutting down, and takes our list with it. */
void clamp_counter_forget(void);

#endif
