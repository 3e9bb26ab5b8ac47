/* The words for elements that nobody wrote, which a process and the report both find. */
#ifndef H5SAN_MODEL_UNWRITTEN_H
#define H5SAN_MODEL_UNWRITTEN_H

#include "model/finding.h"
#include "model/region.h"

/* Appends the first slabs as the code at `place` counts: "[50..99, 0..2] and [7, 0..8 step 2]". */
void region_words(struct text *out, const struct location *place, const struct region *region);

/* Sets the numbers "NAME_low" and "NAME_high" to the corners of the first slabs, in a row. */
void finding_boxes(struct finding *finding, const char *name, const struct region *region);

struct unwritten_read {
    const char *call, *file, *object;
    struct location *place;
    const struct region *missing; /* not empty */
    const extent_t *shape;
    bool never_filled;
    bool lacks_storage; /* that is how it is known, rather than by the job's writes */
};

struct finding *unwritten_read_finding(struct findings *out, const struct unwritten_read *read);

#endif
