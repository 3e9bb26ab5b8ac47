#include "checks/parallel/report/joint_writes.h"

#include "checks/parallel/report/streams.h"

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

static void append(uint64_t **array, size_t *length, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *(uint64_t *)must(array_add(array, length, sizeof *numbers)) = numbers[i];
}

static bool merge_write(struct reader *reader, const struct fields *fields)
{
    struct report_dataset *dataset = reader_look_up(reader, fields, "dataset")->dataset;
    uint64_t in[3], box[MAX_DIMS * BOX_NUMBERS], layers[MAX_DIMS * 2 * OUTER_LAYERS];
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
    uint64_t key =
        hash_bytes(0, (uint64_t[]){stream->entry.key, in[1], dataset->entry.key, count, !order},
                   5 * sizeof key);
    struct joint_write *joint = must(table_get(joint_writes(reader->report), key, sizeof *joint));
    joint->dataset = dataset;
    joint->ndims = (unsigned)count / BOX_NUMBERS;
    joint->is_independent = order;
    struct write *write = must(array_add(&joint->writes, &joint->write_count, sizeof *write));
    *write = (struct write){.first_layer = joint->layer_count,
                            .sequence = joint->write_count - 1,
                            .digest = in[2],
                            .shape = hash_bytes(0, box, count * sizeof *box),
                            .location = reader_look_up(reader, fields, "site")->location,
                            .rank = reader->process->rank,
                            .process = reader->process,
                            .order = order,
                            .is_piece = field_number(fields, "piece"),
                            .has_layers = layer_count && layer_count == wanted};
    joint->layout =
        hash_mix(hash_mix(joint->layout, write->shape), (uint64_t)write->rank << 32 | order);
    append(&joint->boxes, &joint->box_number_count, box, count);
    append(&joint->layers, &joint->layer_count, layers, layer_count);
    if (order) {
        struct latest *latest =
            must(table_get(&joint->latest, values_key(write, write->rank), sizeof *latest));
        latest->sequence = write->sequence;
    }
    return true;
}

static void prepare(struct report *report)
{
    for (struct joint_write *joint = joint_writes_first(report); joint; joint = table_next(joint)) {
        for (size_t i = 0; i < joint->write_count; i++) {
            struct write *write = &joint->writes[i];
            write->box = joint->ndims ? joint->boxes + i * joint->ndims * BOX_NUMBERS : NULL;
            write->layers = write->has_layers ? joint->layers + write->first_layer : NULL;
        }
    }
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
    struct joint_write *joint = entry;

    free(joint->writes);
    free(joint->boxes);
    free(joint->layers);
    table_free(&joint->latest, NULL);
}

static void release(void *table)
{
    table_free(table, free_joint);
}

const struct report_checker joint_writes_checker = {
    .lines = (const struct line_kind[]){{"wrote", merge_write}, {"wrote_alone", merge_write}, {0}},
    .prepare = prepare,
    .state_size = sizeof(struct entry *),
    .release = release};
