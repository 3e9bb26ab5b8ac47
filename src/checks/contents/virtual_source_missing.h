/* Looks for the sources of a virtual dataset. */
#ifndef H5SAN_CHECKS_CONTENTS_VIRTUAL_SOURCE_MISSING_H
#define H5SAN_CHECKS_CONTENTS_VIRTUAL_SOURCE_MISSING_H

#include "runtime/call.h"

/* Looks for all of them without a read, and raises `progress` with each. Returns how many mappings
 * there are. */
size_t virtual_sources_examine(struct handle *handle, volatile uint64_t *progress,
                               struct findings *out);

#endif
