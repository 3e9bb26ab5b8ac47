/* frequent-flush: a file is flushed after every small write.
 *
 * Each flush writes all changed metadata and compresses unfinished chunks again; in a shared file
 * it also makes every rank wait for the disk. It is raised when one line flushes a file 200 times
 * in a process, with under 1 MiB written in between, and that takes 1% of the run. A SWMR writer's
 * flushes and those that a library makes by itself are left alone.
 *
 * Wrong:
 *     for step in range(10000):
 *         x[step] = measure()
 *         f.flush()
 * Right:
 *     for step in range(10000):
 *         x[step] = measure()
 *         if step % 1000 == 999:
 *             f.flush()
 */
#include "checks/performance/report/advice.h"

#include "model/libraries.h"

enum {
    MANY_FLUSHES = 200,
    WORTH_A_FLUSH = 1 << 20,
    FEWER_BY = 100
};

static bool is_asked_for(const struct location *place)
{
    const char *entry = library_entry(place);

    return !entry || strstr(entry, "flush") || strstr(entry, "Flush") || strstr(entry, "sync");
}

static void advise(struct report *report, const struct report_pattern *pattern)
{
    const uint64_t *counters = pattern->counters;
    uint64_t each = counters[PATTERN_BYTES] / larger(counters[PATTERN_CALLS], 1);
    struct findings list = {0};

    if (pattern->most_calls < MANY_FLUSHES || each >= WORTH_A_FLUSH ||
        !pattern_time_matters(report, pattern) || !is_asked_for(pattern->location))
        return;
    struct finding *finding = finding_add(&list, CHECK_FREQUENT_FLUSH, "small-writes",
                                          "%s is flushed after every small write", pattern->file);
    finding_note(finding,
                 "a process flushed it %" PRIu64 " times, after writing about %s each time",
                 pattern->most_calls, words_bytes(each).text);
    finding_note(finding, "the flushes took %s, %s each",
                 words_duration(counters[PATTERN_NANOSECONDS] / pattern_processes(pattern)).text,
                 words_duration(counters[PATTERN_NANOSECONDS] / counters[PATTERN_CALLS]).text);
    finding_fix(finding, FIX_FLUSH_LESS_OFTEN, words_number(FEWER_BY).text);
    finding_number(finding, "bytes", counters[PATTERN_BYTES]);
    pattern_saves(finding, pattern, 1, FEWER_BY);
    pattern_advise(report, pattern, finding);
}

static void advise_on_flushes(struct report *report)
{
    for (const struct report_pattern *pattern = patterns_first(report); pattern;
         pattern = table_next(pattern))
        if (pattern->kind == PATTERN_FLUSHES && pattern->counters[PATTERN_CALLS])
            advise(report, pattern);
}

const struct report_checker frequent_flush_checker = {.check = advise_on_flushes};
