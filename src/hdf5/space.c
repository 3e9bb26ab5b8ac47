#include "hdf5/space.h"

void space_bound(struct space *space)
{
    if (space->source && space->accepted && space->count && !space->bounded)
        space->bounded = space_read_bounds(space);
}

bool space_inside(const struct space *space, const extent_t *dimensions)
{
    for (unsigned i = 0; space->bounded && i < space->ndims; i++)
        if (space->high[i] >= dimensions[i] || space->low[i] > space->high[i])
            return false;
    return space->bounded;
}

bool space_box(const struct space *space, extent_t *sides)
{
    for (unsigned i = 0; i < space->ndims; i++)
        sides[i] = space->high[i] - space->low[i] + 1;
    return shape_elements(space->ndims, sides) == space->count;
}

static bool is_null(const struct space *space)
{
    return !space->ndims && space->source && space_is_null(space);
}

uint64_t space_elements(const struct space *space)
{
    return is_null(space) ? 0 : shape_elements(space->ndims, space->dimensions);
}

struct long_words space_shape(const struct space *space)
{
    return is_null(space) ? (struct long_words){"null"}
                          : words_shape(space->ndims, space->dimensions);
}

uint64_t linear_offset(unsigned ndims, const extent_t *dimensions, const extent_t *coordinates)
{
    uint64_t offset = 0;

    for (unsigned i = 0; i < ndims; i++)
        if (__builtin_add_overflow(saturating_product(offset, dimensions[i]), coordinates[i],
                                   &offset))
            return UINT64_MAX;
    return offset;
}

void coordinates_at(unsigned ndims, const extent_t *dimensions, uint64_t offset,
                    extent_t *coordinates)
{
    for (unsigned i = ndims; i-- > 0;) {
        bool wraps = i > 0 && dimensions[i];
        coordinates[i] = wraps ? offset % dimensions[i] : offset;
        offset = wraps ? offset / dimensions[i] : 0;
    }
}
