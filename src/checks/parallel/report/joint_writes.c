#include "checks/parallel/report/joint_writes.h"

#include "base/packing.h"
#include "checks/parallel/report/streams.h"

enum {
    MOST_BOX_NUMBERS = MAX_DIMS * BOX_NUMBERS,
    MOST_LAYERS = MAX_DIMS * 2 * OUTER_LAYERS
};

/* When a rank last wrote certain values to a selection. */
struct latest {
    struct entry entry;
    size_t sequence;
};

extern const struct report_checker joint_writes_checker;

static struct entry **joint_writes(struct report *report)
{
    return checker_state(report, &joint_writes_checker);
}

struct joint_write *joint_writes_first(struct report *report)
{
    return (void *)*joint_writes(report);
}

static uint64_t values_key(const struct write *write, int rank)
{
    return hash_mix(hash_mix(write->shape, (uint64_t)rank), write->digest);
}

static void pack_write(struct joint_write *joint, const struct write *write, size_t layer_count)
{
    unsigned char bytes[(6 + MOST_BOX_NUMBERS + MOST_LAYERS) * LONGEST_PACKED], *at = bytes;

    pack_bytes(&at, (const void *)&write->process, sizeof(void *));
    pack_bytes(&at, (const void *)&write->location, sizeof(void *));
    pack_bytes(&at, &write->digest, sizeof write->digest);
    pack_number(&at, (uint64_t)write->order * 2 + write->is_piece);
    for (size_t i = 0; i < (size_t)joint->ndims * BOX_NUMBERS; i++)
        pack_number(&at, write->box[i]);
    pack_number(&at, layer_count);
    pack_bytes(&at, write->layers, layer_count * sizeof *write->layers);
    text_append(&joint->packed, (const char *)bytes, (size_t)(at - bytes));
    if (joint->packed.failed)
        must(NULL);
    joint->write_count++;
    joint->layer_count += layer_count;
}

static bool merge_write(struct reader *reader, const struct fields *fields)
{
    struct report_dataset *dataset = reader_dataset(reader, fields);
    uint64_t in[3], box[MOST_BOX_NUMBERS], layers[MOST_LAYERS];
    size_t count = field_numbers(fields, "box", box, LENGTH(box)), wanted = 0;
    size_t layer_count = field_numbers(fields, "layers", layers, LENGTH(layers));
    unsigned order = (unsigned)field_number(fields, "order");

    field_numbers(fields, "in", in, LENGTH(in));
    const struct shared_stream *stream = stream_with_id(reader->report, reader->process, in[0]);
    if (count % BOX_NUMBERS || !box_is_valid((unsigned)count / BOX_NUMBERS, box))
        return false;
    if (!stream || !dataset)
        return true;
    for (size_t i = 0; i < count; i += BOX_NUMBERS)
        wanted += side_layers(box + i);
    uint64_t key = hash_bytes(
        0, (uint64_t[]){stream->entry.key, in[1], dataset->key, count, !order}, 5 * sizeof key);
    struct joint_write *joint = must(table_get(joint_writes(reader->report), key, sizeof *joint));
    joint->dataset = dataset;
    joint->ndims = (unsigned)count / BOX_NUMBERS;
    joint->is_independent = order;
    struct write write = {.box = box,
                          .layers = layers,
                          .digest = in[2],
                          .location = reader_look_up(reader, fields, "site")->location,
                          .process = reader->process,
                          .order = order,
                          .is_piece = field_number(fields, "piece")};
    joint->layout = hash_mix(hash_bytes(joint->layout, box, count * sizeof *box),
                             (uint64_t)reader->process->rank << 32 | order);
    pack_write(joint, &write, layer_count == wanted ? layer_count : 0);
    return true;
}

void joint_write_unpack(struct joint_write *joint)
{
    const unsigned char *at = (const unsigned char *)joint->packed.data;
    size_t box_numbers = (size_t)joint->ndims * BOX_NUMBERS;
    uint64_t *box = joint->boxes = must(calloc(joint->write_count * box_numbers + 1, sizeof *box));
    uint64_t *layers = joint->layers = must(calloc(joint->layer_count + 1, sizeof *layers));

    joint->writes = must(calloc(joint->write_count, sizeof *joint->writes));
    for (size_t i = 0; i < joint->write_count; i++, box += box_numbers) {
        struct write *write = &joint->writes[i];
        unpack_bytes(&at, (void *)&write->process, sizeof(void *));
        unpack_bytes(&at, (void *)&write->location, sizeof(void *));
        unpack_bytes(&at, &write->digest, sizeof write->digest);
        uint64_t flags = unpack_number(&at);
        for (size_t n = 0; n < box_numbers; n++)
            box[n] = unpack_number(&at);
        size_t layer_count = unpack_number(&at);
        unpack_bytes(&at, layers, layer_count * sizeof *layers);
        write->sequence = i;
        write->rank = write->process->rank;
        write->order = (unsigned)(flags / 2);
        write->is_piece = flags % 2;
        write->shape = hash_bytes(0, box, box_numbers * sizeof *box);
        write->box = box_numbers ? box : NULL;
        write->layers = layer_count ? layers : NULL;
        layers += layer_count;
        if (write->order) {
            struct latest *latest =
                must(table_get(&joint->latest, values_key(write, write->rank), sizeof *latest));
            latest->sequence = i;
        }
    }
}

void joint_write_release(struct joint_write *joint)
{
    free(joint->writes);
    free(joint->boxes);
    free(joint->layers);
    table_free(&joint->latest, NULL);
}

bool may_be_ordered(const struct write *a, const struct write *b)
{
    return (a->order & ORDER_MAY_LEAD && b->order & ORDER_MAY_FOLLOW) ||
           (b->order & ORDER_MAY_LEAD && a->order & ORDER_MAY_FOLLOW);
}

bool are_twins(const struct write *a, const struct write *b)
{
    return a->shape == b->shape && a->digest && a->digest == b->digest;
}

static bool repeats(const struct joint_write *joint, const struct write *own,
                    const struct write *other)
{
    const struct latest *copy = table_find(joint->latest, values_key(other, own->rank));

    return copy && other->digest && copy->sequence > own->sequence;
}

bool is_repeated(const struct joint_write *joint, const struct write *a, const struct write *b)
{
    return repeats(joint, a, b) || repeats(joint, b, a);
}

static const uint64_t *side_of(const struct write *write, size_t dimension)
{
    return write->box + dimension * BOX_NUMBERS;
}

static bool sides_differ(const struct write *a, const struct write *b, size_t dimension)
{
    return memcmp(side_of(a, dimension), side_of(b, dimension), BOX_NUMBERS * sizeof *a->box) != 0;
}

/* 0 if it is not known. */
static uint64_t layer_at(const struct write *write, size_t dimension, uint64_t coordinate)
{
    const uint64_t *layers = write->layers, *side = side_of(write, dimension);

    for (size_t i = 0; i < dimension; i++)
        layers += side_layers(side_of(write, i));
    for (unsigned i = 0; i < side_layers(side); i++)
        if (side_coordinate(side, side_layer_index(side, i)) == coordinate)
            return layers[i];
    return 0;
}

enum likeness compare_boundary(unsigned ndims, const struct write *a, const struct write *b,
                               uint64_t *budget)
{
    size_t across = 0, differing = 0;

    for (size_t i = 0; i < ndims; i++)
        if (sides_differ(a, b, i))
            across = i, differing++;
    if (differing != 1 || !a->layers || !b->layers)
        return VALUES_UNKNOWN;
    for (extent_t at = 0; sides_meet(side_of(a, across), side_of(b, across), at, &at, budget);
         at++) {
        uint64_t first = layer_at(a, across, at), second = layer_at(b, across, at);
        if (!first || !second)
            return VALUES_UNKNOWN;
        if (first != second)
            return VALUES_DIFFER;
    }
    return VALUES_EQUAL;
}

bool only_touch(unsigned ndims, const struct write *a, const struct write *b)
{
    for (size_t i = 0; i < ndims; i++) {
        uint64_t low[2], high[2];
        box_span(side_of(a, i), 0, &low[0], &high[0]);
        box_span(side_of(b, i), 0, &low[1], &high[1]);
        if (sides_differ(a, b, i) &&
            smaller(high[0], high[1]) - larger(low[0], low[1]) < OUTER_LAYERS)
            return true;
    }
    return false;
}

static void free_joint(void *entry)
{
    text_free(&((struct joint_write *)entry)->packed);
}

static void release(void *table)
{
    table_free(table, free_joint);
}

const struct report_checker joint_writes_checker = {
    .lines = (const struct line_kind[]){{"wrote", merge_write}, {"wrote_alone", merge_write}, {0}},
    .state_size = sizeof(struct entry *),
    .release = release};
