/* Run by values.c. */
#ifndef H5SAN_CHECKS_CONVERSION_LOSSY_CONVERSION_H
#define H5SAN_CHECKS_CONVERSION_LOSSY_CONVERSION_H

#include "checks/conversion/conversion.h"

void check_lossy_conversion(const struct converted *converted, enum loss_kind kind,
                            const struct loss *loss, struct findings *out);

#endif
