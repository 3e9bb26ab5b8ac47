/* Sums of transfers, for each dataset, call site and way of running. */
#ifndef H5SAN_RUNTIME_LEDGER_H
#define H5SAN_RUNTIME_LEDGER_H

#include "runtime/call.h"
#include "runtime/rows.h"

/* False if there is no room for it. */
bool ledger_add(const struct transfer *transfer);

/* Charges a close or flush of the dataset to the latest write, whose work it finishes. */
void ledger_defer(const struct dataset *dataset, uint64_t nanoseconds);

#endif
