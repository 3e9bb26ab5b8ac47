/* Evenly spaced blocks of coordinates, and their arithmetic. */
#ifndef H5SAN_MODEL_SPAN_H
#define H5SAN_MODEL_SPAN_H

#include "base/table.h"
#include "base/words.h"

/* One dimension of a slab, which is an array of `ndims` of these. In a region, blocks never touch,
 * and a single block has a stride of 0. */
struct span {
    extent_t start, stride, count, block;
};

static inline struct span span_between(extent_t first, extent_t last)
{
    return (struct span){first, 0, 1, last - first + 1};
}

static inline extent_t span_last(const struct span *span)
{
    return span->start + (span->count - 1) * span->stride + span->block - 1;
}

/* No sum of two coordinates below this overflows. */
#define SPAN_FAR (UINT64_C(1) << 62)

/* May miss a case where the strides differ. */
static inline bool span_contains(const struct span *outer, const struct span *inner)
{
    if (inner->start < outer->start || span_last(inner) > span_last(outer))
        return false;
    if (outer->count == 1)
        return true;
    extent_t phase = (inner->start - outer->start) % outer->stride;
    return phase + inner->block <= outer->block && inner->stride % outer->stride == 0;
}

/* How many of its coordinates lie below `limit`. */
static inline uint64_t span_below(const struct span *span, extent_t limit)
{
    if (limit <= span->start)
        return 0;
    if (limit > span_last(span))
        return span->count * span->block;
    extent_t distance = limit - span->start;
    return span->count == 1 ? distance
                            : distance / span->stride * span->block +
                                  smaller(distance % span->stride, span->block);
}

static inline uint64_t span_within(const struct span *span, const struct span *range)
{
    return span_below(span, range->start + range->block) - span_below(span, range->start);
}

#endif
