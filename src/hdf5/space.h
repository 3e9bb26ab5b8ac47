/* A dataspace's shape and the outline of its selection, read cheaply enough for every transfer. */
#ifndef H5SAN_HDF5_SPACE_H
#define H5SAN_HDF5_SPACE_H

#include "base/words.h"
#include "hdf5/binding.h"
#include "model/ledger.h"

struct space {
    void *native; /* borrowed; NULL for H5S_BLOCK */
    unsigned ndims;
    enum selection_kind kind;
    bool accepted;  /* HDF5's own check of the selection passes */
    uint64_t count; /* selected elements */
    extent_t dimensions[MAX_DIMS];
    extent_t low[MAX_DIMS], high[MAX_DIMS]; /* inclusive, offset applied; set only if `bounded` */
    bool bounded;
};

/* Everything of a native dataspace but the bounds. False if it has no extent. */
bool space_read(struct space *space, void *native_space);

/* Adds the bounds, where the selection is accepted and not empty. */
void space_bound(struct space *space);

/* Whether the bounds are known and lie inside a shape of the same rank. HDF5's own check lets a
 * point through that is one past the end, so `accepted` does not imply this. */
bool space_inside(const struct space *space, const extent_t *dimensions);

/* Gives the sides of the bounds, which must be known. True if the selection fills them. */
bool space_box(const struct space *space, extent_t *sides);

/* Whether the two selections have the same shape, wherever they lie. */
bool space_same_shape(const struct space *a, const struct space *b);

/* How many elements the extent has: 0 for a null dataspace. */
uint64_t space_elements(const struct space *space);
void space_limits(const struct space *space, extent_t *maximum);

/* "10 x 6", "scalar" or "null". */
struct long_words space_shape(const struct space *space);

/* An id for a copy of the dataspace, which the caller closes. Needs a guard. */
hid_t space_copy(const struct space *space);

/* Where `coordinates` lie when a shape is stored row after row; UINT64_MAX on overflow. */
uint64_t linear_offset(unsigned ndims, const extent_t *dimensions, const extent_t *coordinates);
void coordinates_at(unsigned ndims, const extent_t *dimensions, uint64_t offset,
                    extent_t *coordinates);

#endif
