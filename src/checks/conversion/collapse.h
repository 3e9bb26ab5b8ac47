/* Follows a dataset through its writes, for as long as all its values may turn out to collapse.
 * Most are cleared by their first values, and cost nothing after that. */
#ifndef H5SAN_CHECKS_CONVERSION_COLLAPSE_H
#define H5SAN_CHECKS_CONVERSION_COLLAPSE_H

#include "checks/conversion/conversion.h"

/* Before a converting write. `is_reported` says that it has other losses, which say more. */
void collapse_follow(const struct transfer *transfer, const struct conversion *conversion,
                     bool is_reported);

#endif
