/* Records which elements a collective write covers, so that a report can look for overlaps. */
#include "checks/parallel/collective_calls.h"
#include "checks/parallel/written_boxes.h"

/* Every rank must pick the same calls: the first ones, each dataset's first, and then ever fewer.
 */
static bool is_sampled(const struct transfer *transfer, const struct stream *stream)
{
    return stream->writes < writes_in_full(stream) || is_among_ever_fewer(stream->writes) ||
           !transfer->dataset->rows;
}

ASIDE static void note_write(const struct transfer *transfer, const struct stream *stream)
{
    if (!record_is_open() || !is_sampled(transfer, stream))
        return;
    struct written_box *boxes = written_boxes_of(transfer, &(uint64_t){0});
    written_boxes_record(boxes, stream, stream->counters[STREAM_COUNT] - 1, 0);
    written_boxes_free(boxes);
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    const struct stream *stream = collective_stream(transfer->call);

    (void)out;
    if (stream)
        note_write(transfer, stream);
}

const struct checker collective_writes_checker = {
    .transfers = TRANSFER_COLLECTIVE | TRANSFER_WRITES, .after_transfer = after_transfer};
