/* Arithmetic on a dataspace's outline, cheap enough for every transfer. */
#ifndef H5SAN_HDF5_SPACE_H
#define H5SAN_HDF5_SPACE_H

#include "hdf5/facts.h"

/* Adds the bounds, where the selection is accepted and not empty. */
void space_bound(struct space *space);

/* Whether the bounds are known and lie inside a shape of the same rank. HDF5's own check lets a
 * point through that is one past the end, so `accepted` does not imply this. */
bool space_inside(const struct space *space, const extent_t *dimensions);

/* Gives the sides of the bounds, which must be known. True if the selection fills them. */
bool space_box(const struct space *space, extent_t *sides);

/* How many elements the extent has: 0 for a null dataspace. */
uint64_t space_elements(const struct space *space);

/* "10 x 6", "scalar" or "null". */
struct long_words space_shape(const struct space *space);

/* Where `coordinates` lie when a shape is stored row after row; UINT64_MAX on overflow. */
uint64_t linear_offset(unsigned ndims, const extent_t *dimensions, const extent_t *coordinates);
void coordinates_at(unsigned ndims, const extent_t *dimensions, uint64_t offset,
                    extent_t *coordinates);

#endif
