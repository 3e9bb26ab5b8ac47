/* Run by values.c. */
#ifndef H5SAN_CHECKS_CONVERSION_NON_FINITE_VALUE_H
#define H5SAN_CHECKS_CONVERSION_NON_FINITE_VALUE_H

#include "checks/conversion/conversion.h"

/* For a write. `dataset` is NULL for an attribute. */
void check_non_finite_value(const struct converted *converted, const struct elements *elements,
                            void *dataset, struct findings *out);

#endif
