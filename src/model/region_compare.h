/* What two regions share, and what one of them lacks. */
#ifndef H5SAN_MODEL_REGION_COMPARE_H
#define H5SAN_MODEL_REGION_COMPARE_H

#include "model/region.h"

/* Drops what lies outside an extent. */
void region_clip(struct region *region, const extent_t *dimensions);

/* Each of the next three returns a new region, which is unknown if an operand is, or if the answer
 * takes too many steps. */
struct region region_intersect(const struct region *a, const struct region *b);

/* The part of `wanted`, a slab of some region, that `region` lacks, and its number of elements. */
struct region region_missing(const struct region *region, const struct span *wanted,
                             uint64_t *elements);

struct region region_without(const struct region *wanted, const struct region *known);

/* 0 if it is unknown, or takes too many steps to count. */
uint64_t region_elements(const struct region *region);

#endif
