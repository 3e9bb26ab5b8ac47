/* Sums of transfers, for each dataset, call site and way of running. */
#ifndef H5SAN_STATE_LEDGER_H
#define H5SAN_STATE_LEDGER_H

#include "state/call.h"

struct row_key {
    struct site *site;
    struct io_mode mode;
    uint16_t direction, path, selection, size_class;
};

/* In the order of the record's counters. */
enum {
    ROW_CALLS,
    ROW_BYTES,
    ROW_NANOSECONDS,
    ROW_FAILED,
    ROW_COUNTERS
};

struct row {
    struct row *next;
    struct row_key key;
    uint64_t sums[ROW_COUNTERS];
    uint32_t generation;
    position counters;
};

struct outcome {
    uint64_t bytes, started, nanoseconds;
    bool failed;
};

void ledger_add(const struct transfer *transfer, const struct outcome *outcome);

#endif
