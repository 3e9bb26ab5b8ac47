/* Finds the values in a program's buffer that a conversion will not keep. */
#ifndef H5SAN_CHECKS_CONVERSION_SCAN_H
#define H5SAN_CHECKS_CONVERSION_SCAN_H

#include "checks/conversion/strips.h"

enum loss_kind {
    LOSS_CLAMPED,
    LOSS_ROUNDED, /* a whole number that a float cannot hold */
    LOSS_CUT,
    LOSS_UNNAMED, /* no member of its enumeration */
    LOSS_KINDS
};

struct loss {
    uint64_t count;
    uint64_t position;           /* of the first, among the selected elements */
    const struct hazard *hazard; /* NULL for a read */
    const char *value;           /* in the buffer */
    long double before, after;   /* `after` is NaN where HDF5 leaves the result to C */
    bool is_example;             /* it may not be the first */
};

struct losses {
    struct loss kinds[LOSS_KINDS];
    uint64_t large_wholes, large_others; /* numbers too large for the target's mantissa */
    uint64_t evidence; /* how many bits of fraction the whole ones have, all of them zero */
};

/* Counts one more, and keeps the details of the first. */
void loss_add(struct loss *loss, struct loss found);

void losses_find(struct losses *losses, const struct conversion *conversion,
                 const struct elements *elements);

/* How many bytes of one of the hazard's strings are text. */
size_t hazard_text_length(const struct hazard *hazard, const char *string);

#endif
