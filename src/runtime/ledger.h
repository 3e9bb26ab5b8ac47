/* Sums of transfers, for each dataset, call site and way of running. */
#ifndef H5SAN_RUNTIME_LEDGER_H
#define H5SAN_RUNTIME_LEDGER_H

#include "runtime/call.h"

struct row_key {
    struct site *site;
    struct io_mode mode;
    uint16_t direction, path, selection;
    uint8_t size_class;
    bool is_further; /* it is not the first dataset of its call */
};

struct row {
    struct row *next;
    struct row_key key;
    uint64_t sums[ROW_COUNTERS];
    uint64_t next_offsets[2]; /* where such a call would begin: after it, or beside it */
    uint32_t generation;
    position counters;
};

/* False if there is no room for it. */
bool ledger_add(const struct transfer *transfer);

/* Charges a close or flush of the dataset to the latest write, whose work it finishes. */
void ledger_defer(const struct dataset *dataset, uint64_t nanoseconds);

#endif
