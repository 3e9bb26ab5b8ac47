/* Names swapped dataspaces as the cause of an overlap or an overrun in a call that looks so. */
#include "model/dimensions.h"
#include "report/check.h"

/* One place's transfers on one dataset. */
struct suspect {
    struct entry entry;
    const struct process *process; /* the first, whose shapes these are */
    extent_t memory[MAX_DIMS], file[MAX_DIMS];
    unsigned memory_ndims, file_ndims;
    struct ranks ranks;
    struct report_finding *named;
};

extern const struct report_checker swaps_checker;

static uint64_t key_of(const struct location *place, const char *file, const char *object)
{
    return hash_string(hash_string(stack_hash(place), file), object);
}

static bool merge_swapped(struct reader *reader, const struct fields *fields)
{
    const struct report_dataset *dataset = reader_dataset(reader, fields);
    const struct location *place = reader_look_up(reader, fields, "site")->location;

    if (!dataset)
        return true;
    struct suspect *suspect =
        must(table_get(checker_state(reader->report, &swaps_checker),
                       key_of(place, dataset->file, dataset->name), sizeof *suspect));
    if (reader->process->rank != NO_RANK)
        ranks_add(&suspect->ranks, reader->process->rank);
    if (!suspect->process) {
        suspect->process = reader->process;
        suspect->memory_ndims =
            (unsigned)field_numbers(fields, "memory", suspect->memory, MAX_DIMS);
        suspect->file_ndims = (unsigned)field_numbers(fields, "file", suspect->file, MAX_DIMS);
    }
    return true;
}

static struct report_finding *name_swap(struct report *report, const struct suspect *suspect,
                                        const struct finding *sign)
{
    struct findings list = {0};
    struct finding *finding = must(finding_add(
        &list, CHECK_DATASPACE_MISMATCH, "swapped",
        "the memory and file dataspaces are swapped for %s in %s", sign->object, sign->file));

    finding_note(finding,
                 "the one passed for memory has the dataset's shape, %s, and selects a part of it",
                 shape_at(sign->location, suspect->memory_ndims, suspect->memory).text);
    finding_note(finding, "the one passed for the file has shape %s",
                 shape_at(sign->location, suspect->file_ndims, suspect->file).text);
    note_dimension_order(finding, sign->location);
    finding_fix(finding, FIX_SWAP_SPACES);
    finding_numbers(finding, "shape", suspect->file, suspect->file_ndims);
    finding_numbers(finding, "dataset_shape", suspect->memory, suspect->memory_ndims);
    finding_rate(finding, SEVERITY_ERROR);
    finding_about(finding, sign->file, sign->object);
    finding_locate(finding, sign->location);
    struct report_finding *item = report_add(report, finding, &suspect->ranks);
    report_raised_by(item, suspect->process);
    return item;
}

static bool is_sign(const struct finding *finding)
{
    return finding->check == CHECK_OVERLAPPING_WRITES || finding->check == CHECK_BUFFER_OVERRUN ||
           finding->check == CHECK_SELECTION_OUT_OF_EXTENT;
}

static void check_swaps(struct report *report)
{
    struct entry **suspects = checker_state(report, &swaps_checker);

    for (struct report_finding *item = (void *)report->findings; *suspects && item;
         item = table_next(item)) {
        struct finding *sign = item->finding;
        struct suspect *suspect =
            table_find(*suspects, key_of(sign->location, sign->file, sign->object));
        if (!suspect || !is_sign(sign) || !sign->object || item->is_withdrawn)
            continue;
        if (!suspect->named)
            suspect->named = name_swap(report, suspect, sign);
        item->cause = suspect->named;
        finding_fix(sign, FIX_SWAP_SPACES);
        finding_word_help(sign);
    }
}

static void free_suspect(void *entry)
{
    ranks_free(&((struct suspect *)entry)->ranks);
}

static void release(void *table)
{
    table_free(table, free_suspect);
}

const struct report_checker swaps_checker = {
    .lines = (const struct line_kind[]){{"swapped", merge_swapped}, {0}},
    .check = check_swaps,
    .state_size = sizeof(struct entry *),
    .release = release};
