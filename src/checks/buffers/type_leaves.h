/* The numbers and strings that a memory type consists of. */
#ifndef H5SAN_CHECKS_BUFFERS_TYPE_LEAVES_H
#define H5SAN_CHECKS_BUFFERS_TYPE_LEAVES_H

#include "checks/buffers/whereabouts_format.h"
#include "hdf5/datatype.h"

struct type_leaves {
    uint64_t numbers[MOST_LEAVES * LEAF_NUMBERS];
    size_t count;
    struct text names; /* a line for each; the caller frees it */
};

/* Leaves out bytes, and whatever else has no one counterpart in a programming language. */
void type_leaves_find(struct type_leaves *leaves, hid_t type);

#endif
