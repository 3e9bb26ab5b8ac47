/* The counter of a `collapse` line, which collapse.c writes and report/collapses.c reads. Any other
 * value is a hash of the one value that each member's became. */
#ifndef H5SAN_CHECKS_CONVERSION_COLLAPSE_FORMAT_H
#define H5SAN_CHECKS_CONVERSION_COLLAPSE_FORMAT_H

enum {
    OUTCOME_SURVIVED,
    OUTCOME_ONLY_ZEROS
};

#define VARIANT_ZEROED "zeroed"
#define VARIANT_MERGED "merged"

#endif
