/* Settles the reads of which a process knew only that it had not written the elements itself. */
#include "checks/contents/report/written.h"

#include "model/language.h"
#include "model/region_compare.h"
#include "model/unwritten.h"
#include "record/region_data.h"

struct reads {
    struct open_read {
        uint64_t key;
        const struct process *process;
        struct location *location;
        const char *api;
        struct region missing;
        bool never_filled;
    } * items;
    size_t count;
};

extern const struct report_checker unwritten_reads_checker;

static bool merge_read(struct reader *reader, const struct fields *fields)
{
    struct reads *reads = checker_state(reader->report, &unwritten_reads_checker);
    const char *api = report_string(reader->report, field_string(fields, "api"));

    if (api)
        *(struct open_read *)must(array_add(&reads->items, &reads->count, sizeof *reads->items)) =
            (struct open_read){written_key(reader, fields),
                               reader->process,
                               reader_look_up(reader, fields, "site")->location,
                               api,
                               field_region(fields, "region"),
                               field_number(fields, "never_filled") != 0};
    return api;
}

static void settle(struct report *report, const struct open_read *read)
{
    const struct written_dataset *map = table_find(written_datasets(report), read->key);
    struct findings found = {0};
    struct ranks ranks = {0};

    if (!map || !map->is_known || map->written.ndims != read->missing.ndims)
        return;
    struct region missing = region_without(&read->missing, &map->written);
    if (missing.count) {
        unwritten_read_finding(
            &found, &(struct unwritten_read){call_name_at(read->location, read->api).text,
                                             map->dataset->file, map->dataset->name, read->location,
                                             &missing, written_shape(map), read->never_filled});
        ranks_add(&ranks, read->process->rank);
        report_raised_by(report_add(report, findings_take(&found), &ranks), read->process);
    }
    ranks_free(&ranks);
    region_free(&missing);
}

static void check(struct report *report)
{
    struct reads *reads = checker_state(report, &unwritten_reads_checker);

    for (size_t i = 0; i < reads->count; i++)
        settle(report, &reads->items[i]);
}

static void release(void *kept)
{
    struct reads *reads = kept;

    for (size_t i = 0; i < reads->count; i++)
        region_free(&reads->items[i].missing);
    free(reads->items);
}

const struct report_checker unwritten_reads_checker = {
    .lines = (const struct line_kind[]){{"unwritten", merge_read}, {0}},
    .check = check,
    .state_size = sizeof(struct reads),
    .release = release};
