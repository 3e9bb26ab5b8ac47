/* A selection in full detail, for when its outline is not enough. */
#ifndef H5SAN_HDF5_SELECTION_H
#define H5SAN_HDF5_SELECTION_H

#include "hdf5/space.h"
#include "model/region.h"

/* Coordinates wrap around as they do in HDF5: one below zero is a huge number. */
struct selection {
    const struct space *space;
    hid_t copy; /* of the dataspace, for public calls */
    bool regular;
    hssize_t offset[MAX_DIMS];
    extent_t start[MAX_DIMS], stride[MAX_DIMS], count[MAX_DIMS], block[MAX_DIMS]; /* if regular */
    extent_t low[MAX_DIMS], high[MAX_DIMS]; /* offset applied */
};

/* The selection must not be empty. Close it whatever the result. */
bool selection_open(struct selection *selection, const struct space *space);
void selection_close(struct selection *selection);

/* A point, or a block of an irregular hyperslab. Anything else is one piece: its bounding box,
 * whose first and last corners are both selected. */
struct piece {
    uint64_t index;
    extent_t first[MAX_DIMS], last[MAX_DIMS]; /* offset applied */
};

/* Leaves in `piece` the first one that `matches`. False if none does. */
bool selection_find(const struct selection *selection,
                    bool (*matches)(const struct piece *piece, void *context), void *context,
                    struct piece *piece);

/* Visits the runs of consecutive selected elements in the order of a transfer, until `visit`
 * returns false. */
void each_run(const struct space *selection,
              bool (*visit)(void *context, uint64_t offset, uint64_t count, uint64_t position),
              void *context);

/* Visits the pieces of a bounded selection up to the one that `is_last`. False if it cannot. */
bool each_piece(const struct space *space, bool (*is_last)(const struct piece *, void *),
                void *context);

/* True if a bounded selection is one regular hyperslab; `slab` then has it, offset applied. */
bool selection_slab(const struct space *space, struct span *slab);

/* Finds the first piece that reaches outside a shape of the selection's rank. */
bool selection_find_outside(const struct selection *selection, const extent_t *dimensions,
                            struct piece *piece);

/* Adds the selected elements of a space that has been through space_bound. A box costs a few dozen
 * instructions. The region becomes unknown if the selection is, or has another number of
 * dimensions, or if scattered pieces of reads or of writes have taken too long to merge. Needs the
 * lock. */
void region_add_selection(struct region *region, const struct space *space, bool is_read);

#endif
