/* Shapes and indices as the code at a place writes them. They are passed in HDF5's order, from 0;
 * Fortran reads them in the opposite order, from 1. A finding's numbers stay in HDF5's. */
#ifndef H5SAN_MODEL_DIMENSIONS_H
#define H5SAN_MODEL_DIMENSIONS_H

#include "model/finding.h"

/* Whether the call came through HDF5's or netCDF's Fortran library. A Fortran program that binds to
 * the C functions itself passes C's order. */
bool has_fortran_order(const struct location *place);

/* What the user calls HDF5's dimension `i` of `ndims`. */
unsigned dimension_at(const struct location *place, unsigned ndims, unsigned i);
int64_t index_at(const struct location *place, extent_t index);
struct long_words shape_at(const struct location *place, unsigned ndims,
                           const extent_t *dimensions);
struct long_words point_at(const struct location *place, unsigned ndims,
                           const extent_t *coordinates);

/* Appends the text of a collective call. Ranks compare those, so each records C's order, as in
 * "H5Dcreate2 on /x (float64, shape 4 x 6, at most unlimited x 6, chunks 1 x 6)". */
void add_with_shapes_at(struct text *out, const struct location *place, const char *text);

/* Says so if the order is Fortran's. For every finding that shows any of the above. */
void note_dimension_order(struct finding *finding, const struct location *place);

#endif
