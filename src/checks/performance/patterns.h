/* Counts the ways of using a dataset that can be slow. */
#ifndef H5SAN_CHECKS_PERFORMANCE_PATTERNS_H
#define H5SAN_CHECKS_PERFORMANCE_PATTERNS_H

#include "checks/performance/pattern_format.h"
#include "runtime/call.h"

/* Adds PATTERN_COUNTERS amounts to the pattern of the transfer's dataset and site. */
void patterns_add(enum pattern_kind kind, const struct transfer *transfer, const extent_t *box,
                  const uint64_t *amounts);

/* For an unfiltered dataset that was read, but not written here: how many chunks it stores. */
void patterns_note_stored_chunks(struct handle *handle, const extent_t *shape, unsigned ndims,
                                 uint64_t chunks);

/* Adds PATTERN_COUNTERS amounts to a pattern that has no dataset. `site` may be NULL. */
void patterns_count_for_file(enum pattern_kind kind, struct site *site, struct file *file,
                             const uint64_t *amounts);

#endif
