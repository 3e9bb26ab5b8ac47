#include "checks/parallel/written_values.h"

#include "hdf5/digest.h"
#include "hdf5/numbers.h"

enum {
    MOST_RUNS = 4096,
    /* More elements than this are sampled from start to end, since arrays often begin alike. */
    MOST_OF_A_BOX = 4096,
    MOST_OF_A_LAYER = 1024,
    MOST_BYTES = 1 << 18,
    STRETCHES = 64
};

#define UNKNOWN UINT64_MAX

static bool add_run(void *context, uint64_t offset, uint64_t count, uint64_t position)
{
    struct element_order *order = context;
    struct element_run *run = array_add(&order->runs, &order->run_count, sizeof *run);

    if (run)
        *run = (struct element_run){offset, count, position};
    return run && order->run_count < MOST_RUNS;
}

static void learn_order(struct element_order *order, const struct space *space)
{
    extent_t sides[MAX_DIMS];
    struct span slab[MAX_DIMS];

    order->space = space;
    order->is_regular = space->bounded && (space->kind != SELECTION_POINTS || space->count == 1) &&
                        space_box(space, sides);
    if (order->is_regular) {
        for (unsigned i = 0; i < space->ndims; i++)
            memcpy(order->box[i], (uint64_t[]){space->low[i], 1, 1, sides[i]}, sizeof *order->box);
        return;
    }
    order->is_regular = selection_slab(space, slab);
    for (unsigned i = 0; order->is_regular && i < space->ndims; i++)
        memcpy(order->box[i],
               (uint64_t[]){slab[i].start, slab[i].stride, slab[i].count, slab[i].block},
               sizeof *order->box);
    if (!order->is_regular)
        each_run(space, add_run, order);
}

void written_values_open(struct written_values *values, const struct transfer *transfer)
{
    const struct space *memory = transfer_memory(transfer);

    values->transfer = transfer;
    values->size = type_plain_size(transfer->memory_type);
    values->is_plain = values->size;
    if (!values->is_plain)
        values->size = type_size(transfer->memory_type);
    values->file.run_count = values->memory.run_count = 0;
    values->file.runs = values->memory.runs = NULL;
    values->is_packed =
        !memory->source || !memory->ndims ||
        (memory->kind != SELECTION_POINTS && memory->count == space_elements(memory));
    learn_order(&values->file, &transfer->file);
    if (!values->is_packed)
        learn_order(&values->memory, memory);
    values->examined = values->file.run_count + values->memory.run_count;
}

void written_values_close(struct written_values *values)
{
    free(values->file.runs);
    free(values->memory.runs);
}

/* Where the box's `index`th element lies in the dataspace. */
static uint64_t offset_in(const struct space *space, const uint64_t *box, uint64_t index)
{
    uint64_t offset = 0, pitch = 1;

    for (size_t i = space->ndims; i-- > 0; pitch *= space->dimensions[i]) {
        const uint64_t *side = box + i * BOX_NUMBERS;
        offset += pitch * side_coordinate(side, index % side_length(side));
        index /= side_length(side);
    }
    return offset;
}

static int by_offset(const void *offset, const void *item)
{
    const struct element_run *run = item;
    uint64_t wanted = *(const uint64_t *)offset;

    return wanted < run->offset ? -1 : wanted - run->offset >= run->count;
}

static int by_position(const void *position, const void *item)
{
    const struct element_run *run = item;
    uint64_t wanted = *(const uint64_t *)position;

    return wanted < run->position ? -1 : wanted - run->position >= run->count;
}

/* The place in the transfer of the box's `index`th element. */
static uint64_t position_of(const struct element_order *file, const uint64_t *box, uint64_t index)
{
    if (file->is_regular || !box)
        return index;
    uint64_t offset = offset_in(file->space, box, index);
    const struct element_run *run = NULL;
    /* Points come in any order, and only the first are asked for. */
    if (file->space->kind != SELECTION_POINTS && file->runs)
        run = bsearch(&offset, file->runs, file->run_count, sizeof *run, by_offset);
    for (size_t i = 0; file->space->kind == SELECTION_POINTS && !run && i < file->run_count; i++)
        run = by_offset(&offset, &file->runs[i]) ? NULL : &file->runs[i];
    return run ? run->position + offset - run->offset : UNKNOWN;
}

/* Lowers `count` to how many elements follow each other in the buffer from there. */
static uint64_t offset_in_buffer(const struct written_values *values, uint64_t position,
                                 uint64_t *count)
{
    const struct element_order *memory = &values->memory;

    if (values->is_packed || position == UNKNOWN)
        return position;
    if (memory->is_regular) {
        uint64_t block = memory->box[memory->space->ndims - 1][BOX_BLOCK];
        *count = smaller(*count, block - position % block);
        return offset_in(memory->space, *memory->box, position);
    }
    const struct element_run *run =
        memory->runs ? bsearch(&position, memory->runs, memory->run_count, sizeof *run, by_position)
                     : NULL;
    *count = 1;
    return run ? run->offset + position - run->position : UNKNOWN;
}

/* `count` elements of a box, or without one, of the transfer: `width` in a row from `first`, and
 * again after each `pitch`. */
struct part {
    const uint64_t *box;
    uint64_t count, first, width, pitch;
};

static bool gather(const struct written_values *values, const struct part *part, uint64_t from,
                   uint64_t count, char *out)
{
    uint64_t row = part->first + from / part->width * part->pitch, column = from % part->width;

    for (uint64_t taken; count; count -= taken, out += taken * values->size) {
        taken = values->file.is_regular ? smaller(count, part->width - column) : 1;
        uint64_t offset =
            offset_in_buffer(values, position_of(&values->file, part->box, row + column), &taken);
        if (offset == UNKNOWN)
            return false;
        memcpy(out, (const char *)values->transfer->buffer + offset * values->size,
               taken * values->size);
        if ((column += taken) == part->width)
            row += part->pitch, column = 0;
    }
    return true;
}

static uint64_t digest_of_values(struct written_values *values, const void *first, uint64_t count)
{
    values->examined += count;
    return values->is_plain ? hash_quickly(1, first, count * values->size)
                            : values_digest(values->transfer->memory_type, first, count, NULL);
}

ASIDE static uint64_t digest_of_sample(struct written_values *values, const struct part *part,
                                       uint64_t most)
{
    uint64_t stretches = part->count <= most ? 1 : smaller(STRETCHES, most);
    uint64_t length = smaller(part->count, most) / stretches, count = stretches * length;
    char *sample = malloc(count * values->size);
    bool is_known = sample;

    for (uint64_t i = 0; is_known && i < stretches; i++)
        is_known = gather(values, part, i ? (part->count - length) * i / (stretches - 1) : 0,
                          length, sample + i * length * values->size);
    uint64_t digest = is_known ? digest_of_values(values, sample, count) : 0;
    free(sample);
    return digest;
}

static uint64_t digest_of(struct written_values *values, const struct part *part, uint64_t most)
{
    const char *buffer = values->transfer->buffer;

    if (values->transfer->call->has_bad_buffer || !values->size)
        return 0;
    most = smaller(most, larger(2, MOST_BYTES / values->size));
    if (part->count > smaller(most, part->width) || (!values->file.is_regular && part->count > 1))
        return digest_of_sample(values, part, most);
    uint64_t in_a_row = part->count;
    uint64_t offset =
        offset_in_buffer(values, position_of(&values->file, part->box, part->first), &in_a_row);
    if (offset == UNKNOWN)
        return 0;
    return in_a_row == part->count
               ? digest_of_values(values, buffer + offset * values->size, part->count)
               : digest_of_sample(values, part, most);
}

static uint64_t elements_from(const struct written_values *values, const uint64_t *box,
                              unsigned dimension)
{
    uint64_t count = 1;

    for (size_t i = dimension; i < values->file.space->ndims; i++)
        count *= side_length(box + i * BOX_NUMBERS);
    return count;
}

uint64_t digest_of_box(struct written_values *values, const uint64_t *box)
{
    uint64_t count = elements_from(values, box, 0),
             few = smaller(values->file.space->count, MOST_RUNS);
    uint64_t digest = digest_of(values, &(struct part){box, count, 0, count, count}, MOST_OF_A_BOX);

    /* The write's first values stand for a piece that lies beyond the known runs. */
    return digest || values->file.is_regular
               ? digest
               : digest_of(values, &(struct part){NULL, few, 0, few, few}, MOST_OF_A_LAYER);
}

STRAIGHT void digests_of_layers(struct written_values *values, const uint64_t *box,
                                unsigned dimension, uint64_t *digests)
{
    const uint64_t *side = box + (size_t)dimension * BOX_NUMBERS;
    uint64_t width = elements_from(values, box, dimension + 1), pitch = width * side_length(side);
    struct part part = {box, elements_from(values, box, 0) / pitch * width, 0, width, pitch};

    for (unsigned layer = 0, layers = side_layers(side); layer < layers; layer++) {
        part.first = side_layer_index(side, layer) * width;
        digests[layer] = (uint32_t)digest_of(values, &part, MOST_OF_A_LAYER);
    }
}
