/* Advice: what the records show to be slow or wasteful, by enough to matter. */
#ifndef H5SAN_CHECKS_PERFORMANCE_REPORT_ADVICE_H
#define H5SAN_CHECKS_PERFORMANCE_REPORT_ADVICE_H

#include "checks/performance/pattern_format.h"
#include "model/dimensions.h"
#include "report/check.h"

#include <inttypes.h>

/* The same pattern of all processes, summed. */
struct report_pattern {
    struct entry entry;
    enum pattern_kind kind;
    const char *file;
    const struct report_dataset *dataset; /* NULL for a pattern of a file */
    struct location *location;
    enum direction direction;
    const struct process *process; /* the first */
    struct ranks ranks;
    uint64_t counters[PATTERN_COUNTERS];
    uint64_t most_calls; /* in any one process */
    /* The dataset as it was then, a typical selection's sides, and its memory dataspace. */
    unsigned ndims, memory_ndims;
    uint64_t chunk_bytes;
    extent_t *dimensions, *limits, *chunk, *box, *memory;
};

/* The first of all; table_next gives the others. */
const struct report_pattern *patterns_first(struct report *report);

/* Among how many processes its calls and its time are shared; at least 1. */
uint64_t pattern_processes(const struct report_pattern *pattern);

/* Whether that much time, summed over `processes`, is a noticeable part of the job. */
bool time_matters(const struct report *report, uint64_t nanoseconds, size_t processes);

/* The same for the time that a pattern's calls took. */
bool pattern_time_matters(const struct report *report, const struct report_pattern *pattern);

/* How many chunks of the pattern's rank it takes to cover `shape`. */
uint64_t chunks_covering(const struct report_pattern *pattern, const extent_t *shape,
                         const extent_t *chunk);

/* Says with finding_saves that the fix leaves `kept` in `of` parts of the pattern's time. */
void pattern_saves(struct finding *finding, const struct report_pattern *pattern, uint64_t kept,
                   uint64_t of);

/* Adds the finding to the report, about the pattern's dataset and line. Unless it says otherwise,
 * its fix saves all of the pattern's time. */
void pattern_advise(struct report *report, const struct report_pattern *pattern,
                    struct finding *finding);

#endif
