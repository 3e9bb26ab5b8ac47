/* Counts the ways of using a dataset that can be slow. Whether they matter is decided in the
 * report, so the evidence also outlives a kill. The caller holds h5san's lock. */
#ifndef H5SAN_CHECKS_PERFORMANCE_PATTERNS_H
#define H5SAN_CHECKS_PERFORMANCE_PATTERNS_H

#include "runtime/ledger.h"

/* After a successful transfer whose file selection is bounded. */
void patterns_note_transfer(const struct transfer *transfer, const struct outcome *outcome);

/* After a file was opened, or closed for good, in that much time. */
void patterns_note_open(struct open_file *file, uint64_t nanoseconds);
void patterns_note_close(const struct open_file *file, uint64_t nanoseconds);

#endif
