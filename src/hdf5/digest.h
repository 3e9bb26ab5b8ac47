/* Compares values of any datatype in the program's memory, by what they mean and not by their
 * bytes. */
#ifndef H5SAN_HDF5_DIGEST_H
#define H5SAN_HDF5_DIGEST_H

#include "hdf5/value_layout.h"

/* How many bytes of a fixed-length string are text and not padding. */
size_t string_length(const char *string, size_t size, H5T_str_t padding);

/* A hash of `count` values that ignores padding and follows the pointers of variable-length data.
 * The first few are appended to `preview`, which may be NULL. */
uint64_t values_digest(hid_t type, const void *values, size_t count, struct text *preview);

/* The same, of numbers as they will be `stored` unless that is NUMBER_OTHER. If all are of C types,
 * they are added to `first` in place of words; see model/first_values.h. */
uint64_t values_digest_as(const struct value_layout *layout, enum number_kind stored,
                          const void *values, size_t count, struct text *preview, uint64_t *first);

#endif
