/* slow-selection-mapping: the memory dataspace makes HDF5 map elements to chunks one at a time.
 *
 * HDF5 maps whole blocks only when the selections in memory and in the file have the same shape. A
 * flat memory dataspace, or H5S_BLOCK, gives the same result many times more slowly. It is raised
 * from 200,000 such elements, if they take 1% of the run.
 *
 * Wrong:
 *     hid_t memory = H5Screate_simple(1, (hsize_t[]){1000 * 1000}, NULL);
 * Right:
 *     hid_t memory = H5Screate_simple(2, (hsize_t[]){1000, 1000}, NULL);
 */
#include "checks/performance/report/advice.h"

enum {
    MANY_ELEMENTS = 200000
};

void advise_on_mapping(struct report *report, const struct report_pattern *pattern)
{
    const uint64_t *counters = pattern->counters;
    struct findings list = {0};

    if (counters[PATTERN_ITEMS] < MANY_ELEMENTS || !pattern_time_matters(report, pattern))
        return;
    struct finding *finding =
        finding_add(&list, CHECK_SLOW_SELECTION_MAPPING, "by-element",
                    "HDF5 maps the elements of %s in %s to its chunks one at a time",
                    pattern->dataset->name, pattern->file);
    finding_note(finding,
                 "the file selection is a block of %s, but the selection in memory (dataspace %s) "
                 "has another shape",
                 shape_at(pattern->location, pattern->ndims, pattern->box).text,
                 shape_at(pattern->location, pattern->memory_ndims, pattern->memory).text);
    finding_note(finding, "%" PRIu64 " %s%s mapped %" PRIu64 " elements in %s",
                 counters[PATTERN_CALLS], direction_names[pattern->direction],
                 plural(counters[PATTERN_CALLS]), counters[PATTERN_ITEMS],
                 words_duration(counters[PATTERN_NANOSECONDS]).text);
    note_dimension_order(finding, pattern->location);
    finding_fix(finding, FIX_MATCH_MEMORY_SHAPE,
                shape_at(pattern->location, pattern->ndims, pattern->box).text);
    pattern_advise(report, pattern, finding);
}
