/* A region as the value of a key: its number of dimensions, and then the start, stride, count and
 * block of each dimension of each slab. An unknown region leaves the key out. */
#ifndef H5SAN_RECORD_REGION_DATA_H
#define H5SAN_RECORD_REGION_DATA_H

#include "model/region.h"
#include "record/line.h"

void line_region(struct text *line, const char *key, const struct region *region);

/* A new region; unknown if the key is absent or its value is no region. */
struct region field_region(const struct fields *fields, const char *key);

#endif
