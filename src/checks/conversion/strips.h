/* Walks the values of a plan's hazards in a program's buffer. It reads only the selected elements.
 * Short runs of them are copied together, so a strip lasts only for its visit. */
#ifndef H5SAN_CHECKS_CONVERSION_STRIPS_H
#define H5SAN_CHECKS_CONVERSION_STRIPS_H

#include "checks/conversion/plan.h"
#include "hdf5/selection.h"

struct elements {
    const void *buffer;
    uint64_t count;
    const struct space *selection; /* NULL if the buffer holds just `count` elements */
    const char *fill;              /* the dataset's fill value in the memory type, or NULL */
};

/* `count` values, `stride` bytes apart; the first is at that position among the selected. */
struct strip {
    const char *first;
    size_t count, stride;
    uint64_t position;
    const char *fill; /* the same value of the dataset's fill value, or NULL */
    size_t at_once;   /* how many values share each position */
};

static inline uint64_t strip_position(const struct strip *strip, size_t index)
{
    return strip->position + index / strip->at_once;
}

/* Returns false to end the walk. */
typedef bool strip_visitor(void *context, const struct hazard *hazard, const struct strip *strip);

/* Positions rise only within a strip. */
void each_strip(const struct conversion *conversion, const struct elements *elements,
                strip_visitor *visit, void *context);

/* The offset, in elements, of the selected element at `position`. */
uint64_t selected_offset(const struct space *selection, uint64_t position);

#endif
