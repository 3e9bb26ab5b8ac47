/* overlapping-writes: two ranks write the same elements, and nothing orders them.
 *
 * They do so in one collective call, or independently with no MPI communication and no collective
 * HDF5 call that could put one after the other. The file may hold either rank's values, or a
 * mixture, and another run may differ. Usually an offset is wrong, and then some other elements are
 * never written. Selections that interleave without sharing an element are fine, and so are equal
 * values in the same selection or on a shared boundary. Other values in the same selection are an
 * error.
 *
 * Wrong:
 *     hsize_t start = 3 * rank, count = 4;
 *     H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &count, NULL);
 * Right:
 *     hsize_t start = 4 * rank, count = 4;
 *     H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &count, NULL);
 */
#include "checks/parallel/report/joint_writes.h"
#include "model/dimensions.h"

#include <inttypes.h>

enum {
    PAIRS_SHOWN = 3,
    MOST_PAIRS = 1000,
    COMPARISONS = 200000000 /* for the whole report */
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
    bool spares_corners;
    bool values_differ, boundaries_differ, boundaries_agree;
    bool depends_on_values;
};

static int by_low_end(const void *left, const void *right)
{
    const struct write *a = left, *b = right;

    if (a->low != b->low)
        return compare_numbers(a->low, b->low);
    if (a->shape != b->shape)
        return compare_numbers(a->shape, b->shape);
    if (a->digest != b->digest)
        return compare_numbers(a->digest, b->digest);
    return a->order != b->order ? compare_numbers(a->order, b->order) : a->rank - b->rank;
}

/* Sorts the writes along one dimension, and says how many neighbours overlap in it. Strided
 * selections that share a stride are compared within one period, where they lie side by side. */
static size_t line_up(struct joint_write *joint, unsigned dimension)
{
    uint64_t period = box_common_period(joint->boxes, joint->write_count, joint->ndims, dimension);
    size_t crowding = 0;

    for (struct write *write = joint->writes; write < joint->writes + joint->write_count; write++) {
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

static void compare(struct search *search, const struct write *a, const struct write *b)
{
    const struct joint_write *joint = search->joint;
    struct overlap overlap = {.a = a, .b = b};

    if (a->rank == b->rank || may_be_ordered(a, b) ||
        !boxes_meet(joint->ndims, a->box, b->box, overlap.element, search->budget))
        return;
    search->depends_on_values = true;
    /* Many programs have every rank make the same independent write. */
    if (are_twins(a, b) || is_repeated(joint, a, b) ||
        (joint->is_independent && (!a->digest || !b->digest)))
        return;
    enum likeness likeness = compare_boundary(joint->ndims, a, b, search->budget);
    search->boundaries_agree |= likeness == VALUES_EQUAL;
    search->boundaries_differ |= likeness == VALUES_DIFFER;
    if (likeness != VALUES_EQUAL && !(search->spares_corners && only_touch(joint->ndims, a, b)))
        keep(search, overlap);
}

static void sweep(struct search *search)
{
    const struct joint_write *joint = search->joint;
    const struct write *end = joint->writes + joint->write_count;

    for (const struct write *a = joint->writes; a < end; a++) {
        if (a > joint->writes && are_twins(a, a - 1) && a->order == a[-1].order)
            continue;
        for (const struct write *b = a + 1; b < end && b->low <= a->high; b++) {
            if (!*search->budget || search->pairs == MOST_PAIRS)
                return;
            --*search->budget;
            compare(search, a->rank < b->rank ? a : b, a->rank < b->rank ? b : a);
        }
    }
}

/* Values are not known where blocks meet at a corner or along a part of a face. If all the whole
 * faces agree, the boundaries are shared on purpose. */
static void find_overlaps(struct search *search)
{
    sweep(search);
    if (!search->pairs || !search->boundaries_agree || search->boundaries_differ)
        return;
    ranks_free(&search->ranks);
    *search = (struct search){search->joint, search->budget, .spares_corners = true};
    sweep(search);
}

static void note_write(struct finding *finding, const struct write *write, unsigned ndims,
                       const struct location *place)
{
    extent_t low[MAX_DIMS], high[MAX_DIMS];
    struct text where = {0};

    for (size_t i = 0; i < ndims; i++)
        box_span(write->box + i * BOX_NUMBERS, 0, &low[i], &high[i]);
    if (write->location && write->location != place) {
        text_add(&where, ", at ");
        location_format(&where, write->location);
    }
    if (ndims)
        finding_note(finding, "rank %d writes from %s to %s%s", write->rank,
                     point_at(place, ndims, low).text, point_at(place, ndims, high).text,
                     text_string(&where));
    text_free(&where);
}

static void add_finding(struct report *report, const struct search *search)
{
    const struct report_dataset *dataset = search->joint->dataset;
    struct findings list = {0};
    const struct overlap *first = search->earliest;
    bool is_independent = search->joint->is_independent;
    struct finding *finding = must(
        finding_add(&list, CHECK_OVERLAPPING_WRITES, is_independent ? "independent" : "overlap",
                    "ranks write the same elements of %s in %s %s", dataset->name, dataset->file,
                    is_independent ? "independently, in no order" : "in one collective call"));

    for (const struct overlap *pair = search->earliest;
         pair < search->earliest + smaller(search->pairs, PAIRS_SHOWN); pair++)
        finding_note(finding, "ranks %d and %d both write element %s%s", pair->a->rank,
                     pair->b->rank,
                     point_at(first->a->location, search->joint->ndims, pair->element).text,
                     select_the_same(pair->a, pair->b) ? ", and select the same throughout"
                                                       : ", the first that they share");
    if (search->pairs > PAIRS_SHOWN)
        finding_note(finding, "and %s%zu more such pairs",
                     search->pairs == MOST_PAIRS ? "at least " : "", search->pairs - PAIRS_SHOWN);
    if (is_independent) {
        note_write(finding, first->a, search->joint->ndims, first->a->location);
        note_write(finding, first->b, search->joint->ndims, first->a->location);
    }
    finding_note(finding,
                 search->values_differ || search->boundaries_differ
                     ? "their values differ, and which ones the file keeps is undefined"
                     : "nothing orders them, so which rank's values the file keeps is undefined");
    note_dimension_order(finding, first->a->location);
    finding_fix(finding, FIX_SEPARATE_SELECTIONS);
    if (is_independent)
        finding_fix_or(finding, FIX_ORDER_WRITES);
    finding_numbers(finding, "index", first->element, search->joint->ndims);
    finding_number(finding, "pairs", search->pairs);
    finding_rate(finding, search->values_differ ? SEVERITY_ERROR : SEVERITY_WARNING);
    finding_about(finding, dataset->file, dataset->name);
    finding_locate(finding, first->a->location);
    struct report_finding *item = report_add(report, finding, &search->ranks);
    report_raised_by(item, first->a->process);
    if (item)
        item->notes_differ = false;
}

static void check_overlapping_writes(struct report *report)
{
    struct entry *harmless = NULL;
    uint64_t budget = COMPARISONS;

    for (struct joint_write *joint = joint_writes_first(report); joint; joint = table_next(joint)) {
        struct search search = {joint, &budget};
        unsigned best = 0;
        size_t least = SIZE_MAX;
        if (table_find(harmless, joint->layout))
            continue;
        joint_write_unpack(joint);
        for (unsigned dimension = 0; dimension < joint->ndims && least; dimension++) {
            size_t crowding = line_up(joint, dimension);
            best = crowding < least ? dimension : best;
            least = smaller(least, crowding);
        }
        if (least) {
            line_up(joint, best);
            find_overlaps(&search);
        }
        if (!search.depends_on_values)
            must(table_add(&harmless, joint->layout, sizeof(struct entry)));
        if (search.pairs)
            add_finding(report, &search);
        ranks_free(&search.ranks);
        joint_write_release(joint);
    }
    table_free(&harmless, NULL);
}

const struct report_checker overlapping_writes_checker = {.check = check_overlapping_writes};
