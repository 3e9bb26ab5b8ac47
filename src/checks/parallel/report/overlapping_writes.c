/* overlapping-writes: two ranks write the same elements in one collective call.
 *
 * Nothing orders them, so the file may hold either rank's values, or a mixture, and another run may
 * differ. Usually an offset is wrong, and then some other elements are never written. Selections
 * that interleave without sharing an element are fine, and so are ranks that write the same values
 * to the same selection. It is an error when the values are known to differ.
 *
 * Wrong:
 *     hsize_t start = 3 * rank, count = 4;
 *     H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &count, NULL);
 * Right:
 *     hsize_t start = 4 * rank, count = 4;
 *     H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &count, NULL);
 */
#include "checks/parallel/report/boxes.h"
#include "checks/parallel/report/streams.h"
#include "model/dimensions.h"

#include <inttypes.h>

enum {
    PAIRS_SHOWN = 3,
    MOST_PAIRS = 1000,
    COMPARISONS = 200000000 /* for the whole report */
};

struct write {
    const uint64_t *box; /* set once all have been read */
    size_t first_number;
    uint64_t digest, shape, low, high;
    struct location *location;
    const struct process *process;
    int rank;
    bool is_piece; /* of an irregular selection, all of which the digest covers */
};

/* What the ranks wrote to one dataset in one call. */
struct joint_write {
    struct entry entry;
    struct report_dataset *dataset;
    unsigned ndims;
    uint64_t layout; /* a hash of everything, since loops repeat it */
    struct write *writes;
    uint64_t *numbers;
    size_t write_count, number_count;
};

struct overlap {
    const struct write *a, *b;
    extent_t element[MAX_DIMS];
};

struct search {
    const struct joint_write *joint;
    uint64_t *budget;
    struct overlap earliest[PAIRS_SHOWN];
    size_t pairs;
    struct ranks ranks;
    bool values_differ, has_twins;
};

extern const struct report_checker overlapping_writes_checker;

static struct entry **joint_writes(struct report *report)
{
    return checker_state(report, &overlapping_writes_checker);
}

static bool merge_write(struct reader *reader, const struct fields *fields)
{
    struct report_dataset *dataset = reader_look_up(reader, fields, "dataset")->dataset;
    uint64_t in[3], box[MAX_DIMS * BOX_NUMBERS];
    size_t count = field_numbers(fields, "box", box, LENGTH(box));

    field_numbers(fields, "in", in, LENGTH(in));
    const struct shared_stream *stream = stream_with_id(reader->report, reader->process, in[0]);
    if (count % BOX_NUMBERS || !box_is_valid((unsigned)count / BOX_NUMBERS, box))
        return false;
    if (!stream || !dataset)
        return true;
    uint64_t key =
        hash_mix(hash_mix(hash_mix(stream->entry.key, in[1]), dataset->entry.key), count);
    struct joint_write *joint = must(table_get(joint_writes(reader->report), key, sizeof *joint));
    joint->dataset = dataset;
    joint->ndims = (unsigned)count / BOX_NUMBERS;
    struct write *write = must(array_add(&joint->writes, &joint->write_count, sizeof *write));
    *write = (struct write){.first_number = joint->number_count,
                            .digest = in[2],
                            .shape = hash_bytes(0, box, count * sizeof *box),
                            .location = reader_look_up(reader, fields, "site")->location,
                            .rank = reader->process->rank,
                            .process = reader->process,
                            .is_piece = field_number(fields, "piece")};
    joint->layout = hash_mix(hash_mix(joint->layout, write->shape), (uint64_t)write->rank);
    for (size_t i = 0; i < count; i++)
        *(uint64_t *)must(array_add(&joint->numbers, &joint->number_count, sizeof *box)) = box[i];
    return true;
}

static int by_low_end(const void *left, const void *right)
{
    const struct write *a = left, *b = right;

    if (a->low != b->low)
        return compare_numbers(a->low, b->low);
    if (a->shape != b->shape)
        return compare_numbers(a->shape, b->shape);
    return a->digest != b->digest ? compare_numbers(a->digest, b->digest) : a->rank - b->rank;
}

/* Sorts the writes along one dimension, and says how many neighbours overlap in it. Strided
 * selections that share a stride are compared within one period, where they lie side by side. */
static size_t line_up(struct joint_write *joint, unsigned dimension)
{
    uint64_t period =
        box_common_period(joint->numbers, joint->write_count, joint->ndims, dimension);
    size_t crowding = 0;

    for (struct write *write = joint->writes; write < joint->writes + joint->write_count; write++) {
        write->box = joint->ndims ? joint->numbers + write->first_number : NULL;
        write->low = write->high = 0;
        if (joint->ndims)
            box_span(write->box + (size_t)dimension * BOX_NUMBERS, period, &write->low,
                     &write->high);
    }
    array_sort(joint->writes, joint->write_count, sizeof *joint->writes, by_low_end);
    for (size_t i = 1; i < joint->write_count; i++)
        crowding += joint->writes[i].low <= joint->writes[i - 1].high;
    return crowding;
}

static bool is_earlier(unsigned ndims, const extent_t *a, const extent_t *b)
{
    for (unsigned i = 0; i < ndims; i++)
        if (a[i] != b[i])
            return a[i] < b[i];
    return false;
}

static bool select_the_same(const struct write *a, const struct write *b)
{
    return a->shape == b->shape && !a->is_piece && !b->is_piece;
}

static void keep(struct search *search, struct overlap overlap)
{
    size_t kept = smaller(search->pairs++, PAIRS_SHOWN);

    ranks_add(&search->ranks, overlap.a->rank);
    ranks_add(&search->ranks, overlap.b->rank);
    search->values_differ |=
        select_the_same(overlap.a, overlap.b) && overlap.a->digest && overlap.b->digest;
    for (size_t i = 0; i < kept; i++) {
        if (is_earlier(search->joint->ndims, overlap.element, search->earliest[i].element)) {
            struct overlap later = search->earliest[i];
            search->earliest[i] = overlap;
            overlap = later;
        }
    }
    if (kept < PAIRS_SHOWN)
        search->earliest[kept] = overlap;
}

static bool is_twin(const struct write *a, const struct write *b)
{
    return a->shape == b->shape && a->digest && a->digest == b->digest;
}

static void sweep(struct search *search)
{
    const struct joint_write *joint = search->joint;
    const struct write *end = joint->writes + joint->write_count;

    for (const struct write *a = joint->writes; a < end; a++) {
        if (a > joint->writes && is_twin(a, a - 1))
            continue;
        for (const struct write *b = a + 1; b < end && b->low <= a->high; b++) {
            struct overlap overlap;
            if (!*search->budget || search->pairs == MOST_PAIRS)
                return;
            --*search->budget;
            search->has_twins |= is_twin(a, b);
            overlap.a = a->rank < b->rank ? a : b;
            overlap.b = a->rank < b->rank ? b : a;
            if (a->rank != b->rank && !is_twin(a, b) &&
                boxes_meet(joint->ndims, a->box, b->box, overlap.element, search->budget))
                keep(search, overlap);
        }
    }
}

static void add_finding(struct report *report, const struct search *search)
{
    const struct report_dataset *dataset = search->joint->dataset;
    struct findings list = {0};
    struct finding *finding =
        must(finding_add(&list, CHECK_OVERLAPPING_WRITES, "overlap",
                         "ranks write the same elements of %s in %s in one collective call",
                         dataset->name, dataset->file));

    for (const struct overlap *pair = search->earliest;
         pair < search->earliest + smaller(search->pairs, PAIRS_SHOWN); pair++)
        finding_note(
            finding, "ranks %d and %d both write element %s%s", pair->a->rank, pair->b->rank,
            point_at(search->earliest[0].a->location, search->joint->ndims, pair->element).text,
            select_the_same(pair->a, pair->b) ? ", and select the same throughout"
                                              : ", the first that they share");
    if (search->pairs > PAIRS_SHOWN)
        finding_note(finding, "and %s%zu more such pairs",
                     search->pairs == MOST_PAIRS ? "at least " : "", search->pairs - PAIRS_SHOWN);
    finding_note(finding,
                 search->values_differ
                     ? "their values differ, and which ones the file keeps is undefined"
                     : "nothing orders them, so which rank's values the file keeps is undefined");
    note_dimension_order(finding, search->earliest[0].a->location);
    finding_fix(finding, FIX_SEPARATE_SELECTIONS);
    finding_numbers(finding, "index", search->earliest[0].element, search->joint->ndims);
    finding_number(finding, "pairs", search->pairs);
    finding_rate(finding, search->values_differ ? SEVERITY_ERROR : SEVERITY_WARNING);
    finding_about(finding, dataset->file, dataset->name);
    finding_locate(finding, search->earliest[0].a->location);
    struct report_finding *item = report_add(report, finding, &search->ranks);
    report_raised_by(item, search->earliest[0].a->process);
    if (item)
        item->notes_differ = false;
}

static void check_overlapping_writes(struct report *report)
{
    struct entry *harmless = NULL;
    uint64_t budget = COMPARISONS;

    for (struct joint_write *joint = (void *)*joint_writes(report); joint;
         joint = table_next(joint)) {
        struct search search = {joint, &budget};
        unsigned best = 0;
        size_t least = SIZE_MAX;
        if (table_find(harmless, joint->layout))
            continue;
        for (unsigned dimension = 0; dimension < joint->ndims && least; dimension++) {
            size_t crowding = line_up(joint, dimension);
            best = crowding < least ? dimension : best;
            least = smaller(least, crowding);
        }
        if (least) {
            line_up(joint, best);
            sweep(&search);
        }
        if (!search.pairs && !search.has_twins)
            must(table_add(&harmless, joint->layout, sizeof(struct entry)));
        if (search.pairs)
            add_finding(report, &search);
        ranks_free(&search.ranks);
    }
    table_free(&harmless, NULL);
}

static void free_joint(void *entry)
{
    struct joint_write *joint = entry;

    free(joint->writes);
    free(joint->numbers);
}

static void release(void *table)
{
    table_free(table, free_joint);
}

const struct report_checker overlapping_writes_checker = {
    .lines = (const struct line_kind[]){{"wrote", merge_write}, {0}},
    .check = check_overlapping_writes,
    .state_size = sizeof(struct entry *),
    .release = release};
