/* Run by values.c. */
#ifndef H5SAN_CHECKS_CONVERSION_COMPOUND_MEMBER_UNMATCHED_H
#define H5SAN_CHECKS_CONVERSION_COMPOUND_MEMBER_UNMATCHED_H

#include "checks/conversion/conversion.h"

void check_compound_members(const struct converted *converted, const struct conversion *conversion,
                            struct findings *out);

#endif
