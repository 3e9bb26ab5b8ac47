/* The values that a numeric type can hold. */
#ifndef H5SAN_CHECKS_CONVERSION_RANGE_H
#define H5SAN_CHECKS_CONVERSION_RANGE_H

#include "hdf5/numbers.h"

struct range {
    long double lowest, highest;
    int digits;        /* bits of mantissa; 0 for an integer */
    long double least; /* anything smaller in size becomes 0 */
};

/* False for a type that is not an integer, an enumeration or a float. */
bool range_of(hid_t type, struct range *range);

/* What HDF5 makes of `value` in that range. */
long double range_convert(const struct range *range, long double value);

#endif
