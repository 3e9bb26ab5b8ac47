/* What the values of a memory type consist of, so that a walk through them need not ask HDF5. */
#ifndef H5SAN_HDF5_VALUE_LAYOUT_H
#define H5SAN_HDF5_VALUE_LAYOUT_H

#include "hdf5/numbers.h"

struct value_layout {
    enum {
        VALUE_UNREAD, /* references and opaque pointers, whose bytes may differ for equal values */
        VALUE_NUMBER,
        VALUE_BITS,
        VALUE_STRING,
        VALUE_STRING_POINTER,
        VALUE_COMPOUND,
        VALUE_ARRAY,
        VALUE_SEQUENCE
    } form;
    size_t offset, size; /* the first, within its compound */
    uint64_t name;       /* a hash of it, for a member */
    struct number_type number;
    H5T_str_t padding;
    bool needs_words;           /* some part that is shown is no number of a C type */
    struct value_layout *parts; /* the members, or the one type of the items */
    size_t part_count;
    bool lasts; /* as long as the process, and not only until the next is asked for */
};

/* Never NULL. */
const struct value_layout *value_layout_of(hid_t type);

#endif
