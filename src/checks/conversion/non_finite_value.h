/* Run by values.c. */
#ifndef H5SAN_CHECKS_CONVERSION_NON_FINITE_VALUE_H
#define H5SAN_CHECKS_CONVERSION_NON_FINITE_VALUE_H

#include "checks/conversion/conversion.h"

/* Sets `found`, from a plan for PURPOSE_FLOATS, and says whether there are any. */
bool non_finite_find(struct loss *found, const struct conversion *floats,
                     const struct elements *elements);

void check_non_finite_value(const struct converted *converted, const struct loss *found,
                            struct findings *out);

#endif
