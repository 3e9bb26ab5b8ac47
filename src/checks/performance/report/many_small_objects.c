/* many-small-objects: a file's data is spread over thousands of small datasets or groups.
 *
 * Each object has a header and a link, and creating or opening it costs more than moving a few KiB.
 * It is raised when a job reads or writes 1,000 datasets under 64 KiB in one file, or creates 1,000
 * groups with less than that in each, and that takes 1% of the run.
 *
 * Wrong:
 *     for i, trace in enumerate(traces):
 *         f[f"trace{i}"] = trace
 * Right:
 *     f["traces"] = np.stack(traces)
 */
#include "checks/performance/report/advice.h"

enum {
    MANY_OBJECTS = 1000,
    SMALL_OBJECT = 64 << 10
};

/* Kept under the address of the file's name, which is the report's single copy. */
struct contents {
    struct entry entry;
    const char *file;
    uint64_t datasets, bytes; /* of the small ones */
    uint64_t groups, deleted, moved;
    uint64_t nanoseconds, processes;
    struct ranks ranks;
    const struct report_pattern *of_groups;
    const struct report_row *row; /* of the line with the most small datasets */
    uint64_t most_rows;
};

struct tally {
    struct entry entry;
    uint64_t count;
};

static struct contents *contents_of(struct entry **files, const char *file)
{
    struct contents *contents = must(table_get(files, (uintptr_t)file, sizeof *contents));

    contents->file = file;
    return contents;
}

static uint64_t count_up(struct entry **tallies, uint64_t key)
{
    return ++((struct tally *)must(table_get(tallies, key, sizeof(struct tally))))->count;
}

static void add_row(struct contents *contents, struct entry **tallies, const struct report_row *row)
{
    const struct report_dataset *dataset = row->dataset;

    contents->moved = saturating_sum(contents->moved, row->bytes);
    /* Values of variable length take more than the shape says. */
    if (dataset_size(dataset) >= SMALL_OBJECT || row->bytes >= SMALL_OBJECT * row->calls)
        return;
    if (dataset->only_row || count_up(tallies, dataset->key) == 1) {
        contents->datasets++;
        contents->bytes += dataset_size(dataset);
    }
    contents->nanoseconds += row->nanoseconds;
    ranks_add_all(&contents->ranks, &row->ranks);
    uint64_t rows =
        count_up(tallies, hash_mix((uintptr_t)dataset->file, stack_hash(row->location)));
    if (rows > contents->most_rows) {
        contents->most_rows = rows;
        contents->row = row;
    }
}

static void add_pattern(struct contents *contents, const struct report_pattern *pattern)
{
    contents->nanoseconds += pattern->counters[PATTERN_NANOSECONDS];
    contents->deleted += pattern->counters[PATTERN_ITEMS] / pattern_processes(pattern);
    contents->processes = larger(contents->processes, pattern_processes(pattern));
    ranks_add_all(&contents->ranks, &pattern->ranks);
    if (pattern->counters[PATTERN_GROUPS] > contents->groups) {
        contents->groups = pattern->counters[PATTERN_GROUPS];
        contents->of_groups = pattern;
    }
}

static void advise(struct report *report, const struct contents *contents)
{
    bool has_datasets = contents->datasets >= saturating_sum(MANY_OBJECTS, contents->deleted);
    bool has_groups =
        contents->groups >= MANY_OBJECTS && contents->moved / contents->groups < SMALL_OBJECT;
    size_t processes = larger(larger(ranks_count(&contents->ranks), contents->processes), 1);
    struct findings list = {0};

    if ((!has_datasets && !has_groups) || !time_matters(report, contents->nanoseconds, processes))
        return;
    struct location *place = has_datasets ? contents->row->location : contents->of_groups->location;
    const char *kind = !has_datasets                           ? "groups"
                       : speaks(language_of(place), IN_NETCDF) ? "variables"
                                                               : "datasets";
    struct finding *finding =
        finding_add(&list, CHECK_MANY_SMALL_OBJECTS, has_datasets ? "datasets" : "groups",
                    "the data of %s is spread over many small %s", contents->file, kind);
    if (has_datasets)
        finding_note(finding, "%" PRIu64 " %s hold %s on average, %s in all", contents->datasets,
                     kind, words_bytes(contents->bytes / contents->datasets).text,
                     words_bytes(contents->bytes).text);
    if (contents->groups > 1)
        finding_note(finding, "%" PRIu64 " groups were created in it", contents->groups);
    finding_note(finding, "creating, opening and using them one by one took %s",
                 words_duration(contents->nanoseconds / processes).text);
    finding_fix(finding, has_datasets ? FIX_STACK_DATASETS : FIX_GROUPS_AS_ROWS);
    finding_number(finding, "datasets", contents->datasets);
    finding_number(finding, "groups", contents->groups);
    finding_number(finding, "bytes", contents->bytes);
    finding_number(finding, "nanoseconds", contents->nanoseconds);
    finding_saves(finding, contents->nanoseconds / processes);
    finding_about(finding, contents->file, NULL);
    finding_locate(finding, place);
    report_raised_by(report_add(report, finding, &contents->ranks),
                     has_datasets ? contents->row->process : contents->of_groups->process);
}

static void free_contents(void *contents)
{
    ranks_free(&((struct contents *)contents)->ranks);
}

static void advise_on_objects(struct report *report)
{
    struct entry *files = NULL, *tallies = NULL;

    /* Only a file with much work on its objects has such a pattern. */
    for (const struct report_pattern *pattern = patterns_first(report); pattern;
         pattern = table_next(pattern))
        if (pattern->kind == PATTERN_OBJECTS)
            add_pattern(contents_of(&files, pattern->file), pattern);
    for (const struct report_row *row = report->rows; files && row; row = row->next) {
        struct contents *contents = table_find(files, (uintptr_t)row->dataset->file);
        if (contents)
            add_row(contents, &tallies, row);
    }
    /* An inspection visits every object, and is not the user's program. */
    for (const struct contents *contents = (void *)files; contents && !report->inspected;
         contents = table_next(contents))
        advise(report, contents);
    table_free(&tallies, NULL);
    table_free(&files, free_contents);
}

const struct report_checker many_small_objects_checker = {.check = advise_on_objects};
