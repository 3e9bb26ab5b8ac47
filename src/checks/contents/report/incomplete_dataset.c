/* incomplete-dataset: every rank wrote its slab of a new dataset, and a little is left over.
 *
 * The holes read as zeros, which look like data. The usual cause is a length that the number of
 * ranks does not divide. They are reported if they are smaller than the smallest write, or if they
 * are what remains after equal slabs. A dataset with a fill value of its own, a rank that wrote
 * nothing to it, or a job that did not end well draws no finding.
 *
 * Wrong:
 *     hsize_t count = n / size, start = rank * count;
 * Right:
 *     hsize_t start = n * rank / size, count = n * (rank + 1) / size - start;
 */
#include "checks/contents/report/written.h"

#include "model/dimensions.h"
#include "model/region_compare.h"
#include "model/unwritten.h"

#include <inttypes.h>

enum {
    NEIGHBOURS_SHOWN = 4
};

struct holes {
    const struct written_dataset *map;
    struct region region;
    uint64_t elements;
    bool is_remainder;
};

static bool every_rank_wrote(const struct written_dataset *map, struct ranks *ranks)
{
    const struct process *first = map->writers[0].process;

    for (size_t i = 0; i < map->writer_count; i++) {
        const struct process *process = map->writers[i].process;
        if (!process_is_complete(process) || process->state & (STATE_FAILED | STATE_HALTED))
            return false;
        ranks_add(ranks, process->rank);
    }
    return ranks_count(ranks) >= larger(2, map->sharers > 1 ? map->sharers : (uint64_t)first->size);
}

/* Whether the ranks wrote equal boxes, side by side from the origin, and what is left of each
 * dimension is the remainder of dividing it among them. */
static bool is_remainder(const struct written_dataset *map)
{
    const struct span *first = map->writers[0].written.spans, *all = map->written.spans;
    unsigned ndims = map->written.ndims;

    for (size_t n = 0; n < map->writer_count; n++) {
        const struct region *own = &map->writers[n].written;
        for (unsigned i = 0; i < ndims; i++)
            if (own->count != 1 || own->spans[i].count > 1 || own->spans[i].block != first[i].block)
                return false;
    }
    for (unsigned i = 0; i < ndims; i++) {
        extent_t parts = all[i].block / first[i].block, left = written_shape(map)[i] - all[i].block;
        if (map->written.count != 1 || all[i].start || all[i].count > 1 ||
            all[i].block % first[i].block || left >= parts)
            return false;
    }
    return true;
}

static bool are_small(const struct holes *holes)
{
    const struct written_dataset *map = holes->map;

    for (size_t i = 0; i < map->writer_count; i++) {
        const struct writer *writer = &map->writers[i];
        if (holes->elements >=
            (holes->is_remainder ? region_elements(&writer->written) : writer->smallest_write))
            return false;
    }
    return true;
}

/* The holes, and the elements next to them. */
static struct region surroundings(const struct region *holes)
{
    struct region around = {.ndims = holes->ndims};
    struct span slab[MAX_DIMS];

    for (size_t n = 0; n < holes->count && n < NEIGHBOURS_SHOWN; n++) {
        for (unsigned i = 0; i < holes->ndims; i++) {
            memcpy(slab, region_slab(holes, n), holes->ndims * sizeof *slab);
            slab[i].block += 1 + (slab[i].start > 0);
            slab[i].start -= slab[i].start > 0;
            region_add(&around, slab);
        }
    }
    return around;
}

static void note_neighbours(struct finding *finding, const struct holes *holes)
{
    const struct written_dataset *map = holes->map;
    struct region around = surroundings(&holes->region);
    unsigned ndims = around.ndims;
    extent_t low[NEIGHBOURS_SHOWN * MAX_DIMS], high[NEIGHBOURS_SHOWN * MAX_DIMS];
    uint64_t ranks[NEIGHBOURS_SHOWN];
    size_t shown = 0, more = 0;

    for (const struct writer *writer = map->writers; writer < map->writers + map->writer_count;
         writer++) {
        struct region shared = region_intersect(&writer->written, &around);
        bool is_next = shared.count && writer->process->rank != NO_RANK;
        struct text slab = {0};
        region_free(&shared);
        more += is_next && shown == NEIGHBOURS_SHOWN;
        if (!is_next || more)
            continue;
        region_words(&slab, finding->location, &writer->written);
        finding_note(finding, "next to that, rank %d wrote %s", writer->process->rank,
                     text_string(&slab));
        region_bounds(&writer->written, low + shown * ndims, high + shown * ndims);
        ranks[shown++] = (uint64_t)writer->process->rank;
        text_free(&slab);
    }
    if (more)
        finding_note(finding, "%zu more rank%s wrote next to it", more, plural(more));
    finding_numbers(finding, "neighbours", ranks, shown);
    finding_numbers(finding, "neighbours_low", low, shown * ndims);
    finding_numbers(finding, "neighbours_high", high, shown * ndims);
    region_free(&around);
}

static void report_holes(struct report *report, const struct holes *holes,
                         const struct ranks *ranks)
{
    const struct written_dataset *map = holes->map;
    const struct report_dataset *dataset = map->dataset;
    struct location *place = map->writers[0].location;
    struct findings found = {0};
    struct text where = {0};

    region_words(&where, place, &holes->region);
    struct finding *finding = must(
        finding_add(&found, CHECK_INCOMPLETE_DATASET, holes->is_remainder ? "remainder" : "gap",
                    "no rank wrote %" PRIu64 " element%s of %s in %s, at %s", holes->elements,
                    plural(holes->elements), dataset->name, dataset->file, text_string(&where)));
    finding_about(finding, dataset->file, dataset->name);
    finding_locate(finding, place);
    finding_note(
        finding, "its shape is %s, and each of %zu ranks wrote a slab; %s hold no data",
        shape_at(place, dataset->form->ndims, dataset->form->dimensions).text, ranks_count(ranks),
        words_bytes(saturating_product(holes->elements, dataset->form->element_size)).text);
    note_neighbours(finding, holes);
    note_dimension_order(finding, place);
    finding_numbers(finding, "shape", dataset->form->dimensions, dataset->form->ndims);
    finding_number(finding, "unwritten", holes->elements);
    finding_boxes(finding, "holes", &holes->region);
    finding_fix(finding, holes->is_remainder ? FIX_SHARE_REMAINDER : FIX_CLOSE_GAPS);
    finding_fix_or(finding, FIX_MARK_UNWRITTEN);
    report_raised_by(report_add(report, findings_take(&found), ranks), map->writers[0].process);
    text_free(&where);
}

static void check_dataset(struct report *report, const struct written_dataset *map)
{
    struct holes holes = {map};
    struct span whole[MAX_DIMS];
    struct ranks ranks = {0};

    for (unsigned i = 0; i < map->written.ndims; i++)
        whole[i] = (struct span){0, 0, 1, written_shape(map)[i]};
    if (slab_elements(map->written.ndims, whole) && every_rank_wrote(map, &ranks)) {
        holes.region = region_missing(&map->written, whole, &holes.elements);
        holes.is_remainder = holes.elements && is_remainder(map);
        if (holes.elements && are_small(&holes))
            report_holes(report, &holes, &ranks);
    }
    region_free(&holes.region);
    ranks_free(&ranks);
}

static void check(struct report *report)
{
    for (const struct written_dataset *map = (void *)written_datasets(report); map;
         map = table_next(map))
        if (map->is_known && !map->has_own_fill && map->writer_count > 1)
            check_dataset(report, map);
}

const struct report_checker incomplete_dataset_checker = {.check = check};
