/* Records which elements a collective write covers, so that a report can look for overlaps. */
#include "checks/parallel/collective_calls.h"

#include "hdf5/digest.h"
#include "hdf5/numbers.h"
#include "hdf5/selection.h"

enum {
    MOST_PIECES = 32,
    MOST_DIGESTED = 4096, /* elements */
    STRETCHES = 64,
    STRETCH_BYTES = 512,
    WRITES_IN_A_JOB = 1 << 19
};

struct written {
    const struct transfer *transfer;
    uint64_t digest;
    bool in_pieces;
};

/* Every rank must pick the same calls: the first ones, each dataset's first, and then ever fewer.
 */
static bool is_sampled(const struct transfer *transfer)
{
    const struct stream *stream = collective_stream(transfer->call);
    uint64_t budget = larger(16, smaller(2048, WRITES_IN_A_JOB / stream->rank_count));
    uint64_t step =
        stream->writes < budget ? 1 : UINT64_C(1) << (60 - __builtin_clzll(stream->writes));

    return stream->writes % step == 0 || !transfer->dataset->rows;
}

static void record_box(const struct written *written, const uint64_t *box)
{
    const struct transfer *transfer = written->transfer;
    const struct stream *stream = collective_stream(transfer->call);
    uint32_t site = site_recorded(transfer->call->site);
    struct text *line = record_line("wrote");

    line_numbers(line, "in",
                 (uint64_t[]){stream->id, stream->counters[STREAM_COUNT] - 1, written->digest}, 3);
    line_number(line, "dataset", transfer->dataset->id);
    line_number(line, "site", site);
    line_numbers(line, "box", box, (size_t)BOX_NUMBERS * transfer->file.ndims);
    if (written->in_pieces)
        line_number(line, "piece", 1);
    record_commit(0);
}

static void record_solid(const struct written *written, const extent_t *first, const extent_t *last)
{
    uint64_t box[MAX_DIMS][BOX_NUMBERS];

    for (unsigned i = 0; i < written->transfer->file.ndims; i++)
        memcpy(box[i], (uint64_t[]){first[i], 1, 1, last[i] - first[i] + 1}, sizeof box[i]);
    record_box(written, *box);
}

static bool record_piece(const struct piece *piece, void *written)
{
    record_solid(written, piece->first, piece->last);
    return piece->index + 1 == MOST_PIECES;
}

static void record_in_detail(struct written *written)
{
    uint64_t box[MAX_DIMS][BOX_NUMBERS];
    struct selection selection;
    struct piece piece;

    written->in_pieces = selection_open(&selection, &written->transfer->file) && !selection.regular;
    if (written->in_pieces)
        selection_find(&selection, record_piece, written, &piece);
    for (unsigned i = 0; selection.regular && i < selection.space->ndims; i++)
        memcpy(box[i],
               (uint64_t[]){selection.low[i], selection.stride[i], selection.count[i],
                            selection.block[i]},
               sizeof box[i]);
    if (selection.regular)
        record_box(written, *box);
    selection_close(&selection);
}

/* Arrays often begin alike, so a long one is sampled from its start to its end. */
static uint64_t digest_bytes(const char *bytes, size_t length)
{
    if (length <= (size_t)STRETCHES * STRETCH_BYTES)
        return hash_bytes(1, bytes, length);
    uint64_t digest = hash_bytes(1, bytes + length - STRETCH_BYTES, STRETCH_BYTES);
    for (size_t i = 0; i < STRETCHES; i++)
        digest = hash_bytes(digest, bytes + i * (length / STRETCHES), STRETCH_BYTES);
    return digest;
}

/* Lets a report tell ranks that write the same values to the same place, which is harmless.
 * 0 if the values do not simply follow each other in the buffer. */
static uint64_t digest_of(const struct transfer *transfer)
{
    const struct space *memory = transfer_memory(transfer);
    size_t count = smaller(memory->count, MOST_DIGESTED),
           size = type_plain_size(transfer->memory_type);

    if (transfer->call->has_bad_buffer ||
        (memory->source && memory->count != space_elements(memory)))
        return 0;
    if (size)
        return digest_bytes(transfer->buffer, memory->count * size);
    return values_digest(transfer->memory_type, transfer->buffer, count, NULL);
}

ASIDE static void note_write(const struct transfer *transfer)
{
    const struct space *file = &transfer->file;
    extent_t sides[MAX_DIMS];

    if (!record_is_open() || !is_sampled(transfer) || !file->bounded ||
        file->ndims != transfer->stored.ndims)
        return;
    struct written written = {transfer, digest_of(transfer)};
    if (file->kind != SELECTION_POINTS && space_box(file, sides))
        record_solid(&written, file->low, file->high);
    else
        record_in_detail(&written);
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (collective_stream(transfer->call))
        note_write(transfer);
}

const struct checker collective_writes_checker = {
    .transfers = TRANSFER_COLLECTIVE | TRANSFER_WRITES, .after_transfer = after_transfer};
