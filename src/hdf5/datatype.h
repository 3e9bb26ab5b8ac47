/* Datatypes and filters in words. */
#ifndef H5SAN_HDF5_DATATYPE_H
#define H5SAN_HDF5_DATATYPE_H

#include "hdf5/facts.h"

/* H5T_COMPLEX, which 1.14's headers lack. */
#define CLASS_COMPLEX ((H5T_class_t)11)

/* Appends "float64", "complex128" or "compound {id: int32, mass: float64}". */
void datatype_describe(struct text *out, hid_t type);

/* The same for a type and its copies. */
uint64_t datatype_hash(hid_t type);

/* "gzip", "zstd"; NULL for a number that is not well known. */
const char *filter_name(H5Z_filter_t filter);

/* Appends a creation list's filters, separated by commas. */
void filters_describe(struct text *out, hid_t dcpl);

#endif
