/* A set of a dataset's elements, kept as a few regular hyperslabs that may overlap.
 *
 * Appends, tiles and strides merge as they are added. A region that would need more than MAX_SLABS,
 * or memory that is not there, becomes unknown for good, and is then never a guess. A zeroed struct
 * with `ndims` set is empty; the owner calls region_free. A scalar is one dimension of length 1. */
#ifndef H5SAN_MODEL_REGION_H
#define H5SAN_MODEL_REGION_H

#include "base/text.h"
#include "model/span.h"

enum {
    MAX_SLABS = 256
};

struct region {
    struct span *spans; /* slab after slab; the one that changed last comes last */
    uint16_t count, room;
    uint8_t ndims;
    bool unknown; /* `count` is then 0 */
};

static inline struct span *region_slab(const struct region *region, size_t index)
{
    return region->spans + index * region->ndims;
}

uint64_t slab_elements(unsigned ndims, const struct span *slab);

/* The corners are inclusive. This is the quick way for an append. */
void region_add_box(struct region *region, const extent_t *low, const extent_t *high);

/* Takes a hyperslab as HDF5 does. */
ASIDE void region_add(struct region *region, const struct span *slab);
void region_add_all(struct region *region, const struct region *other);

/* A quick look: whether one slab holds all of the box, whose corners are inclusive. */
bool region_holds_box(const struct region *region, const extent_t *low, const extent_t *high);

/* Makes it unknown. */
void region_forget(struct region *region);

/* Makes it empty and known. */
void region_free(struct region *region);

/* False if it is empty or unknown. */
bool region_bounds(const struct region *region, extent_t *low, extent_t *high);

#endif
