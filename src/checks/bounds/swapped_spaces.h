/* Notices a transfer whose two dataspaces look swapped. That may be meant, so it is only recorded,
 * for report/swaps.c to name as the cause if the call goes wrong. */
#ifndef H5SAN_CHECKS_BOUNDS_SWAPPED_SPACES_H
#define H5SAN_CHECKS_BOUNDS_SWAPPED_SPACES_H

#include "runtime/call.h"

/* Memory has the dataset's shape and selects a part of it, while the file's dataspace is smaller.
 */
bool spaces_look_swapped(const struct transfer *transfer);

#endif
