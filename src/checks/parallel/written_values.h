/* Digests of what a write puts in parts of its selection, by which a report tells ranks that write
 * equal values to the same elements. They depend on the values and the part's shape, and not on how
 * the buffer is laid out. 0 stands for a digest that is not known. */
#ifndef H5SAN_CHECKS_PARALLEL_WRITTEN_VALUES_H
#define H5SAN_CHECKS_PARALLEL_WRITTEN_VALUES_H

#include "checks/parallel/journal_format.h"
#include "hdf5/selection.h"
#include "runtime/call.h"

/* A selection's elements in the order of the transfer. Few of an irregular one's are known. */
struct element_order {
    const struct space *space;
    bool is_regular;
    uint64_t box[MAX_DIMS][BOX_NUMBERS]; /* if it is */
    struct element_run {
        uint64_t offset, count, position;
    } * runs;
    size_t run_count;
};

struct written_values {
    const struct transfer *transfer;
    struct element_order file, memory;
    size_t size;       /* of an element */
    bool is_plain;     /* equal values have equal bytes */
    bool is_packed;    /* the values simply follow each other in the buffer */
    uint64_t examined; /* elements so far, as a measure of the cost */
};

/* The file selection must be bounded. */
void written_values_open(struct written_values *values, const struct transfer *transfer);
void written_values_close(struct written_values *values);

/* `box` is the whole of a regular selection, or a solid piece of another. */
uint64_t digest_of_box(struct written_values *values, const uint64_t *box);

/* Of each of the box's outer layers in that dimension. */
void digests_of_layers(struct written_values *values, const uint64_t *box, unsigned dimension,
                       uint64_t *digests);

#endif
