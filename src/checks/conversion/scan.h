/* Finds the values in a program's buffer that a conversion will not keep. */
#ifndef H5SAN_CHECKS_CONVERSION_SCAN_H
#define H5SAN_CHECKS_CONVERSION_SCAN_H

#include "checks/conversion/strips.h"

enum {
    LONGEST_QUOTE = 80
};

enum loss_kind {
    LOSS_CLAMPED,
    LOSS_ROUNDED, /* a whole number that a float cannot hold */
    LOSS_CUT,
    LOSS_UNNAMED, /* no member of its enumeration */
    LOSS_KINDS
};

/* The rest is set only if `count` is. */
struct loss {
    uint64_t count;
    uint64_t position;           /* of the first, among the selected elements */
    const struct hazard *hazard; /* NULL for a read */
    long double before, after;   /* `after` is NaN where HDF5 leaves the result to C */
    bool is_example;             /* it may not be the first */
    const char *quote;           /* the start of a string that has `length` bytes of text */
    size_t length;
};

struct losses {
    struct loss kinds[LOSS_KINDS];
    char quote[LONGEST_QUOTE];
};

/* Whether a loss at that position, or later, can still be the first. */
static inline bool loss_may_start(const struct loss *loss, uint64_t position)
{
    return !loss->count || position < loss->position;
}

/* Adds the count, and keeps the details of the first. */
void loss_add(struct loss *loss, struct loss found);

/* Sets `losses`, and says whether there are any. */
bool losses_find(struct losses *losses, const struct conversion *conversion,
                 const struct elements *elements);

#endif
