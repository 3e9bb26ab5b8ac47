/* Run by values.c. */
#ifndef H5SAN_CHECKS_CONVERSION_LOSSY_CONVERSION_H
#define H5SAN_CHECKS_CONVERSION_LOSSY_CONVERSION_H

#include "checks/conversion/conversion.h"
#include "checks/conversion/spread.h"

void check_lossy_conversion(const struct converted *converted, enum loss_kind kind,
                            const struct loss *loss, struct findings *out);

/* The spread has collapsed in the buffer that `converted` tells of. */
void check_collapse(const struct converted *converted, const struct spread *spread,
                    struct findings *out);

/* " is at index 7, member x" for a value in a scanned buffer. The finding gets the index too. */
void describe_place(struct text *out, struct finding *finding, const struct converted *converted,
                    const struct loss *loss);

#endif
