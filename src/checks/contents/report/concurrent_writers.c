/* concurrent-writers: two processes hold one file open for writing at once, without MPI-IO.
 *
 * Each has its own copy of the file's structure and of the place where the file ends, so they write
 * over each other and the last to close wins. HDF5's file lock prevents this, unless it is switched
 * off or does not reach across nodes. Taking turns is fine, and so are readers.
 *
 * Wrong:
 *     def work(i):    # in a pool of processes
 *         with h5py.File("out.h5", "a", locking=False) as f:
 *             f[str(i)] = result(i)
 * Right:
 *     def work(i):
 *         with h5py.File(f"out-{i}.h5", "w") as f:
 *             f[str(i)] = result(i)
 */
#include "report/check.h"

#include "base/clock.h"
#include "checks/contents/hold_format.h"

#include <inttypes.h>

/* How far the clocks of two nodes are taken to differ at most. */
static const uint64_t CLOCK_SKEW = 2 * SECOND;

struct span {
    uint64_t identity, opened, closed;
    bool across_nodes; /* the times are those of the wall clock */
    const struct process *process;
    const char *file;
    struct location *location;
};

struct spans {
    struct span *items;
    size_t count;
};

extern const struct report_checker concurrent_writers_checker;

static void add_span(struct report *report, const struct span *span)
{
    struct spans *spans = checker_state(report, &concurrent_writers_checker);

    *(struct span *)must(array_add(&spans->items, &spans->count, sizeof *span)) = *span;
}

/* A file that was never closed was open until the process's last sign of life, unless the record
 * may lack the close. */
static uint64_t end_of(const uint64_t hold[HOLD_COUNTERS], const struct process *process,
                       uint64_t clock)
{
    if (hold[HOLD_CLOSED] || process->lags || process->seen < clock)
        return larger(hold[HOLD_OPENED], hold[HOLD_CLOSED]);
    return larger(hold[HOLD_OPENED], process->seen - clock);
}

static bool merge_hold(struct reader *reader, const struct fields *fields)
{
    const struct process *process = reader->process;
    const char *file = reader_look_up(reader, fields, "file")->file;
    uint64_t hold[HOLD_COUNTERS], clock = field_number(fields, "clock");

    if (field_numbers(fields, "span", hold, LENGTH(hold)) < LENGTH(hold) || !file ||
        !hold[HOLD_OPENED])
        return true;
    struct span span = {
        hash_mix(hash_mix(hash_string(0, process->host), hold[HOLD_DEVICE]), hold[HOLD_INODE]),
        hold[HOLD_OPENED],
        end_of(hold, process, clock),
        false,
        process,
        file,
        reader_look_up(reader, fields, "site")->location};
    add_span(reader->report, &span);
    if (field_number(fields, "network")) {
        /* Each node numbers its devices in its own way. */
        span.identity = hash_string(hash_mix(1, hold[HOLD_INODE]), file);
        span.opened += clock;
        span.closed += clock;
        span.across_nodes = true;
        add_span(reader->report, &span);
    }
    return true;
}

static int compare_spans(const void *a, const void *b)
{
    const struct span *left = a, *right = b;

    return left->identity != right->identity ? compare_numbers(left->identity, right->identity)
                                             : compare_numbers(left->opened, right->opened);
}

/* `second` began after `first`. */
static bool overlap(const struct span *first, const struct span *second)
{
    if (!first->across_nodes)
        return first->process != second->process && second->opened < first->closed;
    return string_compare(first->process->host, second->process->host) != 0 &&
           second->opened + CLOCK_SKEW < first->closed &&
           first->opened + CLOCK_SKEW < second->closed;
}

static void note_writer(struct finding *finding, const struct span *span, const char *when)
{
    const struct process *process = span->process;
    struct text words = {0};

    if (process->rank != NO_RANK)
        text_format(&words, "rank %d, ", process->rank);
    text_format(&words, "process %" PRIu64 " (%s)", process->pid, process->command);
    if (span->across_nodes)
        text_format(&words, " on %s", process->host);
    text_format(&words, "%s opened %s%s at ", process->rank != NO_RANK ? "," : "", span->file,
                when);
    location_brief(&words, location_or_nowhere(span->location));
    finding_note(finding, "%s", text_string(&words));
    text_free(&words);
}

static void add_finding(struct report *report, const struct span *first, const struct span *second)
{
    struct findings list = {0};
    struct ranks ranks = {0};
    bool is_one_process = first->process->pid == second->process->pid &&
                          first->process->host == second->process->host;
    struct finding *finding = must(
        finding_add(&list, CHECK_CONCURRENT_WRITERS, "held-at-once",
                    "two %s have %s open for writing at once, without MPI-IO",
                    is_one_process ? "copies of HDF5 in one process" : "processes", second->file));

    note_writer(finding, first, "");
    note_writer(finding, second, " meanwhile");
    finding_note(finding, "each has its own copy of the file's structure, so their changes "
                          "overwrite each other, without an error");
    finding_fix(finding, FIX_TAKE_TURNS);
    if (!is_one_process && first->process->rank != NO_RANK && second->process->rank != NO_RANK)
        finding_fix_or(finding, FIX_SHARE_THROUGH_MPI);
    finding_about(finding, second->file, NULL);
    finding_locate(finding, second->location);
    ranks_add(&ranks, first->process->rank);
    ranks_add(&ranks, second->process->rank);
    struct report_finding *item = report_add(report, finding, &ranks);
    report_raised_by(item, first->process);
    report_raised_by(item, second->process);
    ranks_free(&ranks);
}

static void check_writers(struct report *report)
{
    struct spans *spans = checker_state(report, &concurrent_writers_checker);
    const struct span *holder = NULL; /* of the file's spans so far, the one that ends last */

    array_sort(spans->items, spans->count, sizeof *spans->items, compare_spans);
    for (size_t i = 0; i < spans->count; i++) {
        const struct span *span = &spans->items[i];
        bool is_same_file = holder && holder->identity == span->identity;
        if (is_same_file && overlap(holder, span))
            add_finding(report, holder, span);
        if (!is_same_file || span->closed > holder->closed)
            holder = span;
    }
}

static void release(void *spans)
{
    free(((struct spans *)spans)->items);
}

const struct report_checker concurrent_writers_checker = {
    .lines = (const struct line_kind[]){{"hold", merge_hold}, {0}},
    .check = check_writers,
    .state_size = sizeof(struct spans),
    .release = release};
