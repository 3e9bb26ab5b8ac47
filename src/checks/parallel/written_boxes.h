/* What a write to a shared file covered, kept as the makings of `wrote` lines. The caller holds
 * h5san's lock. */
#ifndef H5SAN_CHECKS_PARALLEL_WRITTEN_BOXES_H
#define H5SAN_CHECKS_PARALLEL_WRITTEN_BOXES_H

#include "checks/parallel/journal.h"
#include "runtime/call.h"

/* A regular selection, or one piece of another. */
struct written_box {
    struct written_box *next; /* of the same write */
    struct site *site;
    uint32_t dataset;
    unsigned ndims, layer_count;
    bool is_piece;
    uint64_t digest;
    uint64_t numbers[]; /* the box, then the layers' digests */
};

/* NULL if the write cannot be compared with others. Adds to `examined` how many values it read. */
struct written_box *written_boxes_of(const struct transfer *transfer, uint64_t *examined);

/* `moment` is the call's index in the stream, or for an independent write, which has ORDER_ bits,
 * a hash of all that the ranks did together before it. */
void written_boxes_record(const struct written_box *boxes, const struct stream *stream,
                          uint64_t moment, unsigned order);
void written_boxes_free(struct written_box *boxes);

/* How many of a rank's first writes are all recorded. */
uint64_t writes_in_full(const struct stream *stream);

/* True for the first numbers, and then for eight each time that they double. */
bool is_among_ever_fewer(uint64_t number);

#endif
