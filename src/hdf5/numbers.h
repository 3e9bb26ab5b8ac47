/* Numbers in the program's memory, read by their datatype. */
#ifndef H5SAN_HDF5_NUMBERS_H
#define H5SAN_HDF5_NUMBERS_H

#include "base/number_hash.h"
#include "hdf5/facts.h"

/* An integer or float type of up to 8 bytes, or the C compiler's long double. */
struct number_type {
    size_t size;
    bool is_float, is_signed, swapped;
    bool is_native; /* a C type of that size holds it as it is */
    unsigned offset,
        digits; /* in bits, of an integer or of a float's mantissa with its leading 1 */
    unsigned sign_at, exponent_at, exponent_bits;
    int bias;
    enum number_kind kind;
};

/* NULL for any other type; an enumeration counts as its integer. It lasts until the next call. */
const struct number_type *number_layout(hid_t type);

/* A copy, for a caller that goes on to compute with such numbers: this includes guard_floats. */
bool number_layout_of(hid_t type, struct number_type *number);

/* The same, but only for a type of up to 8 bytes without padding bits. */
bool number_type_of(hid_t type, struct number_type *number);

/* The size of an integer, float or enumeration type of up to 8 bytes, which has no padding; else 0.
 */
size_t type_plain_size(hid_t type);

/* Exact for all such types where long double has 64 bits of mantissa or more. */
long double number_read(const struct number_type *number, const void *value);
void number_format(struct text *out, const struct number_type *number, long double value);

#endif
