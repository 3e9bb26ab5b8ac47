#include "record/region_data.h"

#include <stdlib.h>

enum {
    SPAN_NUMBERS = 4
};

void line_region(struct text *line, const char *key, const struct region *region)
{
    if (region->unknown)
        return;
    line_number(line, key, region->ndims);
    for (size_t i = 0; i < (size_t)region->count * region->ndims; i++) {
        const struct span *span = &region->spans[i];
        const extent_t numbers[SPAN_NUMBERS] = {span->start, span->stride, span->count,
                                                span->block};
        for (size_t n = 0; n < SPAN_NUMBERS; n++) {
            text_add(line, ",");
            text_number(line, numbers[n]);
        }
    }
}

static bool read_next(char **at, extent_t *number)
{
    if (**at != ',')
        return false;
    *number = strtoull(*at + 1, at, 10);
    return true;
}

struct region field_region(const struct fields *fields, const char *key)
{
    const char *value = field_string(fields, key);
    char *at = NULL;
    uint64_t ndims = value ? strtoull(value, &at, 10) : 0;
    struct span slab[MAX_DIMS];

    if (!ndims || ndims > MAX_DIMS)
        return (struct region){.ndims = 1, .unknown = true};
    struct region region = {.ndims = (uint8_t)ndims};
    while (*at && !region.unknown) {
        for (struct span *span = slab; span < slab + ndims; span++) {
            if (!read_next(&at, &span->start) || !read_next(&at, &span->stride) ||
                !read_next(&at, &span->count) || !read_next(&at, &span->block)) {
                region_forget(&region);
                return region;
            }
        }
        region_add(&region, slab);
    }
    return region;
}
