#include "checks/parallel/written_boxes.h"

#include "checks/parallel/written_values.h"

enum {
    MOST_PIECES = 32,
    WRITES_IN_A_JOB = 1 << 19
};

struct description {
    struct written_values values;
    struct written_box *first, **end;
};

/* No other rank's write can go on beyond a side that spans the dataset. */
static bool spans_dataset(const struct transfer *transfer, const uint64_t *side, unsigned dimension)
{
    return transfer->file.ndims == transfer->stored.ndims &&
           side_length(side) == transfer->stored.dimensions[dimension];
}

static void add_box(struct description *description, const uint64_t *box)
{
    struct written_values *values = &description->values;
    const struct transfer *transfer = values->transfer;
    size_t numbers = (size_t)transfer->file.ndims * BOX_NUMBERS, room = numbers;

    for (size_t i = 0; i < numbers; i += BOX_NUMBERS)
        room += side_layers(box + i);
    struct written_box *added = malloc(sizeof *added + room * sizeof *box);
    if (!added)
        return;
    *added = (struct written_box){.site = transfer->call->site,
                                  .dataset = transfer->dataset->id,
                                  .ndims = transfer->file.ndims,
                                  .is_piece = !values->file.is_regular,
                                  .digest = digest_of_box(values, box)};
    memcpy(added->numbers, box, numbers * sizeof *box);
    for (unsigned i = 0; i < added->ndims; i++) {
        const uint64_t *side = box + (size_t)i * BOX_NUMBERS;
        uint64_t *digests = added->numbers + numbers + added->layer_count;
        if (side_length(side) <= OUTER_LAYERS || !spans_dataset(transfer, side, i))
            digests_of_layers(values, box, i, digests);
        else
            memset(digests, 0, side_layers(side) * sizeof *digests);
        added->layer_count += side_layers(side);
    }
    *description->end = added;
    description->end = &added->next;
}

static bool add_piece(const struct piece *piece, void *context)
{
    struct description *description = context;
    uint64_t box[MAX_DIMS][BOX_NUMBERS];

    for (unsigned i = 0; i < description->values.transfer->file.ndims; i++)
        memcpy(box[i], (uint64_t[]){piece->first[i], 1, 1, piece->last[i] - piece->first[i] + 1},
               sizeof *box);
    add_box(description, *box);
    return piece->index + 1 == MOST_PIECES;
}

struct written_box *written_boxes_of(const struct transfer *transfer, uint64_t *examined)
{
    const struct space *file = &transfer->file;
    bool is_flat = file->ndims == 1 && transfer_is_linear(transfer);
    struct description description;

    if (!transfer->has_selections || !file->bounded ||
        (file->ndims != transfer->stored.ndims && !is_flat))
        return NULL;
    description.first = NULL;
    description.end = &description.first;
    written_values_open(&description.values, transfer);
    if (description.values.file.is_regular)
        add_box(&description, *description.values.file.box);
    else
        each_piece(file, add_piece, &description);
    *examined += description.values.examined;
    written_values_close(&description.values);
    return description.first;
}

void written_boxes_record(const struct written_box *boxes, const struct stream *stream,
                          uint64_t moment, unsigned order)
{
    for (const struct written_box *box = boxes; box; box = box->next) {
        size_t numbers = (size_t)box->ndims * BOX_NUMBERS;
        uint32_t site = site_recorded(box->site);
        struct text *line = record_line(order ? "wrote_alone" : "wrote");
        line_numbers(line, "in", (uint64_t[]){stream->id, moment, box->digest}, 3);
        line_number(line, "dataset", box->dataset);
        line_number(line, "site", site);
        line_numbers(line, "box", box->numbers, numbers);
        line_numbers(line, "layers", box->numbers + numbers, box->layer_count);
        if (box->is_piece)
            line_number(line, "piece", 1);
        if (order)
            line_number(line, "order", order);
        record_commit(0);
    }
}

void written_boxes_free(struct written_box *boxes)
{
    for (struct written_box *next; boxes; boxes = next) {
        next = boxes->next;
        free(boxes);
    }
}

uint64_t writes_in_full(const struct stream *stream)
{
    return larger(16, smaller(2048, WRITES_IN_A_JOB / stream->rank_count));
}

bool is_among_ever_fewer(uint64_t number)
{
    return number < 16 || number % (UINT64_C(1) << (60 - __builtin_clzll(number))) == 0;
}
