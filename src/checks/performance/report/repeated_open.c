/* repeated-open: a file or dataset is opened anew for each small access.
 *
 * Each open reads the metadata again, and each close discards the caches. It is raised when one
 * process opens a file 100 times, or a dataset 500 times, moves under 64 KiB each time, and spends
 * at least 1% of the run on it. Fewer opens of a dataset are enough if they make HDF5 decompress
 * 16 MiB of the same chunks again.
 *
 * Wrong:
 *     for row in range(500):
 *         with h5py.File("in.h5") as f:
 *             use(f["x"][row])
 * Right:
 *     with h5py.File("in.h5") as f:
 *         x = f["x"]
 *         for row in range(500):
 *             use(x[row])
 */
#include "checks/performance/report/advice.h"

enum {
    MANY_FILE_OPENS = 100,
    MANY_DATASET_OPENS = 500,
    SMALL_ACCESS = 64 << 10,
    WASTE_THAT_MATTERS = 16 << 20
};

struct traffic {
    struct entry entry;
    uint64_t small_calls, small_bytes, large_calls;
    bool is_reported;
};

/* File names are the report's single copies, so their addresses are keys. */
static struct traffic *traffic_of(struct entry **table, const void *file_or_dataset)
{
    return must(table_get(table, (uintptr_t)file_or_dataset, sizeof(struct traffic)));
}

static void add_traffic(struct entry *table, const void *file_or_dataset,
                        const struct report_row *row)
{
    struct traffic *traffic = table_find(table, (uintptr_t)file_or_dataset);

    if (traffic && row->bytes / row->calls < SMALL_ACCESS) {
        traffic->small_calls += row->calls;
        traffic->small_bytes += row->bytes;
    } else if (traffic) {
        traffic->large_calls += row->calls;
    }
}

static uint64_t decoded_again(const struct report_pattern *pattern)
{
    return saturating_product(pattern->counters[PATTERN_ITEMS], pattern->chunk_bytes);
}

static bool loses_its_cache(const struct report_pattern *pattern)
{
    return pattern->kind == PATTERN_DATASET_OPENS && decoded_again(pattern) >= WASTE_THAT_MATTERS &&
           pattern->counters[PATTERN_REPEATS] >= pattern->counters[PATTERN_CALLS] / 2;
}

static bool is_frequent(const struct report_pattern *pattern)
{
    return (pattern->kind == PATTERN_FILE_OPENS && pattern->most_calls >= MANY_FILE_OPENS) ||
           (pattern->kind == PATTERN_DATASET_OPENS && pattern->most_calls >= MANY_DATASET_OPENS) ||
           loses_its_cache(pattern);
}

/* A few large transfers, such as those that made the file, are not part of the loop. */
static bool moves_little(const struct traffic *traffic, uint64_t opens)
{
    return traffic->small_calls >= opens / 2 && traffic->large_calls < opens / 4 &&
           traffic->small_bytes / opens < SMALL_ACCESS;
}

static bool advise(struct report *report, const struct report_pattern *pattern,
                   const struct traffic *traffic)
{
    uint64_t opens = larger(pattern->counters[PATTERN_CALLS], 1),
             time = pattern->counters[PATTERN_NANOSECONDS];
    const char *dataset = pattern->kind == PATTERN_DATASET_OPENS ? pattern->dataset->name : NULL;
    struct findings list = {0};

    if (!(loses_its_cache(pattern) || moves_little(traffic, opens)) ||
        !pattern_time_matters(report, pattern))
        return false;
    struct finding *finding =
        finding_add(&list, CHECK_REPEATED_OPEN, dataset ? "dataset" : "file",
                    "%s%s%s is opened anew for each %saccess", dataset ? dataset : "",
                    dataset ? " in " : "", pattern->file, loses_its_cache(pattern) ? "" : "small ");
    if (loses_its_cache(pattern)) {
        finding_note(finding,
                     "it was opened %" PRIu64 " times, and each close discards its chunk cache",
                     opens);
        finding_note(finding, "opening it and decompressing %s of the same chunks again took %s",
                     words_bytes(decoded_again(pattern)).text, words_duration(time).text);
    } else {
        finding_note(finding, "it was opened %" PRIu64 " times, to move about %s each time", opens,
                     words_bytes(traffic->small_bytes / opens).text);
        finding_note(finding, "opening %stook %s, and each close discards what HDF5 had cached",
                     dataset ? "" : "and closing ", words_duration(time).text);
    }
    finding_fix(finding, dataset ? FIX_KEEP_DATASET_OPEN : FIX_KEEP_FILE_OPEN);
    pattern_advise(report, pattern, finding);
    return true;
}

static void advise_on_opens(struct report *report)
{
    struct entry *table = NULL;

    for (const struct report_pattern *pattern = patterns_first(report); pattern;
         pattern = table_next(pattern))
        if (is_frequent(pattern))
            traffic_of(&table, pattern->kind == PATTERN_FILE_OPENS ? (const void *)pattern->file
                                                                   : pattern->dataset);
    for (const struct report_row *row = report->rows; table && row; row = row->next) {
        add_traffic(table, row->dataset->file, row);
        add_traffic(table, row->dataset, row);
    }
    for (const struct report_pattern *pattern = patterns_first(report); pattern;
         pattern = table_next(pattern))
        if (pattern->kind == PATTERN_FILE_OPENS && is_frequent(pattern))
            traffic_of(&table, pattern->file)->is_reported |=
                advise(report, pattern, traffic_of(&table, pattern->file));
    /* Reopening a file reopens its datasets, which needs no advice of its own. */
    for (const struct report_pattern *pattern = patterns_first(report); pattern;
         pattern = table_next(pattern))
        if (pattern->kind == PATTERN_DATASET_OPENS && is_frequent(pattern) &&
            !traffic_of(&table, pattern->file)->is_reported)
            advise(report, pattern, traffic_of(&table, pattern->dataset));
    table_free(&table, NULL);
}

const struct report_checker repeated_open_checker = {.check = advise_on_opens};
