#include "hdf5/space.h"

bool space_read(struct space *space, void *native_space)
{
    static const enum selection_kind kinds[] = {[H5S_SEL_NONE] = SELECTION_NONE,
                                                [H5S_SEL_POINTS] = SELECTION_POINTS,
                                                [H5S_SEL_HYPERSLABS] = SELECTION_HYPERSLAB,
                                                [H5S_SEL_ALL] = SELECTION_ALL};

    if (!native_space || h5.S_get_simple_extent_type(native_space) == H5S_NO_CLASS)
        return false;
    space->native = native_space;
    space->ndims = (unsigned)h5.S_get_simple_extent_dims(native_space, space->dimensions, NULL);
    space->count = h5.S_get_select_npoints(native_space);
    space->kind = space->count ? kinds[h5.S_get_select_type(native_space)] : SELECTION_NONE;
    space->accepted =
        !space->count || space->kind == SELECTION_ALL || h5.S_select_valid(native_space) > 0;
    space->bounded = false;
    return true;
}

void space_bound(struct space *space)
{
    if (space->native && space->accepted && space->count && !space->bounded)
        space->bounded = h5.S_get_select_bounds(space->native, space->low, space->high) >= 0;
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

bool space_same_shape(const struct space *a, const struct space *b)
{
    return h5.S_select_shape_same(a->native, b->native) != 0;
}

static bool is_null(const struct space *space)
{
    return !space->ndims && space->native && h5.S_get_simple_extent_type(space->native) == H5S_NULL;
}

uint64_t space_elements(const struct space *space)
{
    return is_null(space) ? 0 : shape_elements(space->ndims, space->dimensions);
}

void space_limits(const struct space *space, extent_t *maximum)
{
    h5.S_get_simple_extent_dims(space->native, NULL, maximum);
}

struct long_words space_shape(const struct space *space)
{
    return is_null(space) ? (struct long_words){"null"}
                          : words_shape(space->ndims, space->dimensions);
}

hid_t space_copy(const struct space *space)
{
    void *copy = h5.S_copy(space->native, false, true);

    return copy ? h5.I_register(H5I_DATASPACE, copy, true) : H5I_INVALID_HID;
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
