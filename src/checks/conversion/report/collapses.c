/* Withdraws a collapse of a dataset unless it still held, with the same result, for every process
 * that wrote to the dataset. */
#include "checks/conversion/collapse_format.h"
#include "report/check.h"

/* One process that wrote to one dataset. */
struct writer {
    struct entry entry;
    const struct report_dataset *dataset;
    uint64_t outcome;
};

/* All writers of one dataset. */
struct agreement {
    struct entry entry;
    uint64_t outcome;
};

extern const struct report_checker collapses_checker;

static struct writer *writer_for(struct report *report, const struct report_dataset *dataset,
                                 const struct process *process)
{
    struct writer *writer =
        must(table_get(checker_state(report, &collapses_checker),
                       hash_mix(dataset->key, (uintptr_t)process), sizeof *writer));

    writer->dataset = dataset;
    return writer;
}

static bool merge_collapse(struct reader *reader, const struct fields *fields)
{
    const struct report_dataset *dataset = reader_dataset(reader, fields);

    if (dataset)
        writer_for(reader->report, dataset, reader->process)->outcome =
            field_number(fields, "outcome");
    return true;
}

static void add_row(struct report *report, const struct report_row *row,
                    const struct row_part *part)
{
    if (row->direction == DIRECTION_WRITE && part->sums[ROW_BYTES] && !part->only_zeros)
        writer_for(report, row->dataset, row->process);
}

static bool is_collapse(const struct finding *finding)
{
    return finding->check == CHECK_LOSSY_CONVERSION && finding->object && !finding->attribute &&
           (string_compare(finding->variant, VARIANT_ZEROED) == 0 ||
            string_compare(finding->variant, VARIANT_MERGED) == 0);
}

static void withdraw(struct report *report)
{
    struct entry *agreements = NULL, **writers = checker_state(report, &collapses_checker);

    for (struct writer *writer = (void *)*writers; writer; writer = table_next(writer)) {
        uint64_t key = writer->dataset->key;
        struct agreement *all = table_find(agreements, key);
        if (writer->outcome == OUTCOME_ONLY_ZEROS)
            continue;
        if (!all)
            ((struct agreement *)must(table_add(&agreements, key, sizeof *all)))->outcome =
                writer->outcome;
        else if (all->outcome != writer->outcome)
            all->outcome = OUTCOME_SURVIVED;
    }
    for (struct report_finding *item = (void *)report->findings; item; item = table_next(item)) {
        const struct finding *finding = item->finding;
        const struct agreement *all =
            is_collapse(finding) ? table_find(agreements, hash_string(hash_string(0, finding->file),
                                                                      finding->object))
                                 : NULL;
        item->is_withdrawn |= all && all->outcome == OUTCOME_SURVIVED;
    }
    table_free(&agreements, NULL);
}

static void release(void *writers)
{
    table_free(writers, NULL);
}

const struct report_checker collapses_checker = {
    .lines = (const struct line_kind[]){{"collapse", merge_collapse}, {0}},
    .row = add_row,
    .check = withdraw,
    .state_size = sizeof(struct entry *),
    .release = release};
