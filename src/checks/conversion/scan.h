/* Finds the values in a program's buffer that a conversion will not keep. It reads the buffer in
 * place, and only the selected elements. */
#ifndef H5SAN_CHECKS_CONVERSION_SCAN_H
#define H5SAN_CHECKS_CONVERSION_SCAN_H

#include "checks/conversion/plan.h"
#include "hdf5/selection.h"

enum loss_kind {
    LOSS_CLAMPED,
    LOSS_ROUNDED, /* a whole number that a float cannot hold */
    LOSS_CUT,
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

/* `selection` is NULL if the buffer holds just `count` elements. */
void losses_find(struct losses *losses, const struct conversion *conversion, const void *buffer,
                 uint64_t count, const struct space *selection);

/* How many bytes of one of the hazard's strings are text. */
size_t hazard_text_length(const struct hazard *hazard, const char *string);

/* The offset, in elements, of the selected element at `position`. */
uint64_t selected_offset(const struct space *selection, uint64_t position);

#endif
