/* repeated-read: one line reads the same data again and again.
 *
 * HDF5 keeps no copy of what it has read, beyond its chunk cache. It is raised when a line reads
 * the same block of 64 KiB or more 32 times in a row, 64 MiB in all, and those reads take half of
 * the loop's time (a tenth, from 128 reads) and 1% of the run. It is not raised if the dataset is
 * written or resized between the reads, or is followed through SWMR.
 *
 * Wrong:
 *     rows = [d[:][i] for i in range(200)]
 * Right:
 *     rows = [d[i] for i in range(200)]
 */
#include "checks/performance/report/advice.h"

enum {
    WASTE_THAT_MATTERS = 64 << 20,
    MORE_THAN_EPOCHS = 128
};

/* Epochs of training and polls spend their time between the reads. */
static bool is_wasteful(const struct report *report, const struct report_pattern *pattern)
{
    const uint64_t *counters = pattern->counters;

    return pattern->kind == PATTERN_REREADS && !counters[PATTERN_WAS_RESIZED] &&
           counters[PATTERN_CALLS] && counters[PATTERN_BYTES] >= WASTE_THAT_MATTERS &&
           counters[PATTERN_ITEMS] / (pattern->most_calls < MORE_THAN_EPOCHS ? 1 : 9) <=
               counters[PATTERN_NANOSECONDS] &&
           pattern_time_matters(report, pattern);
}

static void advise(struct report *report, const struct report_pattern *pattern)
{
    const uint64_t *counters = pattern->counters;
    uint64_t reads = counters[PATTERN_CALLS],
             distinct = reads - smaller(counters[PATTERN_REPEATS], reads);
    bool is_whole = !memcmp(pattern->box, pattern->dimensions, pattern->ndims * sizeof(extent_t));
    struct findings list = {0};
    struct finding *finding = finding_add(&list, CHECK_REPEATED_READ, "same-block",
                                          "the same data of %s in %s is read again and again",
                                          pattern->dataset->name, pattern->file);

    finding_note(finding, "%" PRIu64 " reads of %s (%s) moved %s for %s of data, in %s", reads,
                 is_whole ? "the whole dataset" : "a block",
                 shape_at(pattern->location, pattern->ndims, pattern->box).text,
                 words_bytes(counters[PATTERN_BYTES]).text,
                 words_bytes(counters[PATTERN_BYTES] / reads * distinct).text,
                 words_duration(counters[PATTERN_NANOSECONDS]).text);
    note_dimension_order(finding, pattern->location);
    finding_fix(finding, FIX_READ_ONCE);
    finding_number(finding, "bytes", counters[PATTERN_BYTES]);
    pattern_saves(finding, pattern, distinct, reads);
    pattern_advise(report, pattern, finding);
}

static void check(struct report *report)
{
    for (const struct report_pattern *pattern = patterns_first(report); pattern;
         pattern = table_next(pattern))
        if (is_wasteful(report, pattern))
            advise(report, pattern);
}

const struct report_checker repeated_read_checker = {.check = check};
