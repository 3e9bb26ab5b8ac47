/* Reads a transfer's description from name=value arguments; lists are separated by commas.
 *
 * For the dataspace NAME (file or memory):
 *   NAME=all|plist|scalar|null|<shape>
 *   NAME_start, NAME_stride, NAME_count, NAME_block    a hyperslab
 *   NAME_also=<start>                                  one more element, which makes it irregular
 *   NAME_points=<coordinates>, NAME_none=1, NAME_offset=<offset> */
#ifndef SETTINGS_H
#define SETTINGS_H

#include "scenario.h"

#define MOST_NUMBERS 32

static char **settings;

static inline const char *setting(const char *name, const char *otherwise)
{
    size_t length = strlen(name);
    for (char **word = settings; *word; word++)
        if (strncmp(*word, name, length) == 0 && (*word)[length] == '=')
            return *word + length + 1;
    return otherwise;
}

static inline int is_set_to(const char *name, const char *value)
{
    return strcmp(setting(name, ""), value) == 0;
}

/* Returns how many there are. A negative number is sign-extended, as a cast would do. */
static inline int numbers(const char *name, const char *suffix, hsize_t *values)
{
    char key[64];
    snprintf(key, sizeof key, "%s%s", name, suffix);
    int count = 0;
    for (char *text = (char *)setting(key, ""); *text && count < MOST_NUMBERS; text += *text == ',')
        values[count++] = (hsize_t)strtoll(text, &text, 10);
    return count;
}

static inline H5D_layout_t layout_setting(void)
{
    if (is_set_to("layout", "chunked"))
        return H5D_CHUNKED;
    return is_set_to("layout", "compact") ? H5D_COMPACT : H5D_CONTIGUOUS;
}

static inline void apply_selection(const char *name, hid_t space, hid_t dxpl)
{
    hsize_t start[MOST_NUMBERS], stride[MOST_NUMBERS], count[MOST_NUMBERS], block[MOST_NUMBERS];
    const hsize_t *strides = numbers(name, "_stride", stride) ? stride : NULL;
    const hsize_t *blocks = numbers(name, "_block", block) ? block : NULL;
    int rank = numbers(name, "_count", count);
    numbers(name, "_start", start);
    if (space == H5S_PLIST) {
        REQUIRE(H5Pset_dataset_io_hyperslab_selection(dxpl, (unsigned)rank, H5S_SELECT_SET, start,
                                                      strides, count, blocks) >= 0);
        return;
    }
    if (rank)
        REQUIRE(H5Sselect_hyperslab(space, H5S_SELECT_SET, start, strides, count, blocks) >= 0);
    if (numbers(name, "_also", start))
        REQUIRE(H5Sselect_hyperslab(space, H5S_SELECT_OR, start, NULL, SIZES(1, 1, 1), NULL) >= 0);
    int coordinates = numbers(name, "_points", start);
    if (coordinates) {
        size_t points = (size_t)(coordinates / H5Sget_simple_extent_ndims(space));
        REQUIRE(H5Sselect_elements(space, H5S_SELECT_SET, points, start) >= 0);
    }
    if (numbers(name, "_none", start))
        H5Sselect_none(space);
    if (numbers(name, "_offset", start))
        REQUIRE(H5Soffset_simple(space, (const hssize_t *)start) >= 0);
}

static inline hid_t space_setting(const char *name, hid_t otherwise, hid_t dxpl)
{
    if (!setting(name, NULL))
        return otherwise;
    if (is_set_to(name, "all"))
        return H5S_ALL;
    if (is_set_to(name, "scalar") || is_set_to(name, "null"))
        return H5Screate(is_set_to(name, "null") ? H5S_NULL : H5S_SCALAR);
    hid_t space = H5S_PLIST;
    if (!is_set_to(name, "plist")) {
        hsize_t shape[MOST_NUMBERS];
        int rank = numbers(name, "", shape);
        space = H5Screate_simple(rank, shape, NULL);
    }
    apply_selection(name, space, dxpl);
    return space;
}

static inline void close_space(hid_t space)
{
    if (space != H5S_ALL && space != H5S_BLOCK && space != H5S_PLIST)
        CLOSE(space);
}

#endif
