/* small-transfers: many tiny calls do what a few large ones could.
 *
 * A call costs microseconds however little it moves, and far more on a parallel file system. It is
 * raised for 2,000 or more calls under 4 KiB from one line, when most continue where the last one
 * ended and they take at least 1% of the run; and for 1,000 or more such independent writes by
 * several ranks to a shared file.
 *
 * Wrong:
 *     for i, value in enumerate(values):
 *         x[i] = value
 * Right:
 *     x[:] = values
 */
#include "checks/performance/report/advice.h"

enum {
    SMALL_CLASSES = 6, /* under 4 KiB */
    MANY_CALLS = 2000,
    MANY_SHARED_WRITES = 1000,
    GOOD_TRANSFER = 1 << 20
};

struct small_calls {
    uint64_t calls, bytes, nanoseconds, adjacent;
};

/* Kept under the key of its ledger row. */
struct small_row {
    struct entry entry;
    struct small_calls small;
};

/* The rows of one source line. They differ in what HDF5 said of each call, often only the first. */
struct loop {
    struct entry entry;
    const struct report_row *row;
    struct small_calls small;
    struct ranks ranks;
    uint64_t rows;
};

extern const struct report_checker small_transfers_checker;

static struct entry **small_rows(struct report *report)
{
    return checker_state(report, &small_transfers_checker);
}

static void count_small(struct report *report, const struct report_row *row,
                        const struct row_part *part)
{
    const uint64_t *sums = part->sums;

    if (part->size_class >= SMALL_CLASSES || part->selection == SELECTION_NONE)
        return;
    struct small_row *kept = must(table_get(small_rows(report), row->key, sizeof *kept));
    kept->small.calls += sums[ROW_CALLS] - smaller(sums[ROW_FAILED], sums[ROW_CALLS]);
    kept->small.bytes += sums[ROW_BYTES];
    kept->small.nanoseconds += sums[ROW_NANOSECONDS];
    kept->small.adjacent += sums[ROW_ADJACENT];
}

static bool is_independent(const struct report_row *row)
{
    return (row->mode.local_cause & CAUSE_SET_INDEPENDENT) != 0;
}

static void add_row(struct entry **loops, const struct report_row *row,
                    const struct small_calls *small)
{
    uint64_t key = hash_mix(hash_mix(row->dataset->key, location_hash(row->location)),
                            row->direction * UINT64_C(2) + is_independent(row));
    struct loop *loop = must(table_get(loops, key, sizeof *loop));

    loop->row = row;
    loop->small.calls += small->calls;
    loop->small.bytes += small->bytes;
    loop->small.nanoseconds += small->nanoseconds;
    loop->small.adjacent += small->adjacent;
    loop->rows++;
    ranks_add_all(&loop->ranks, &row->ranks);
}

static void free_loop(void *loop)
{
    ranks_free(&((struct loop *)loop)->ranks);
}

static void advise(struct report *report, const struct loop *loop)
{
    const struct report_row *row = loop->row;
    const struct small_calls *small = &loop->small;
    size_t ranks = ranks_count(&loop->ranks), processes = larger(ranks, 1);
    bool are_adjacent = small->calls / processes >= MANY_CALLS &&
                        small->adjacent >= small->calls / 4 * 3 &&
                        time_matters(report, small->nanoseconds, processes);
    bool are_uncoordinated = small->calls >= MANY_SHARED_WRITES &&
                             small->calls / processes >= MANY_SHARED_WRITES / 10 && ranks > 1 &&
                             row->direction == DIRECTION_WRITE && is_independent(row) &&
                             row->dataset->is_shared;
    struct findings list = {0};

    if (!are_adjacent && !are_uncoordinated)
        return;
    const char *verb = direction_names[row->direction];
    uint64_t each = larger(small->bytes / small->calls, 1);
    /* One buffer can replace only calls that follow on from each other. The first call of a further
     * row has none before it to compare with, so it does not begin a run. */
    uint64_t breaks = larger(small->calls - small->adjacent, loop->rows) - (loop->rows - 1);
    uint64_t runs = are_uncoordinated ? processes : breaks;
    uint64_t batch =
        smaller(smaller(GOOD_TRANSFER, dataset_size(row->dataset)) / each, small->calls / runs);
    if (batch < 2)
        return;
    struct finding *finding =
        finding_add(&list, CHECK_SMALL_TRANSFERS, are_uncoordinated ? "independent" : "adjacent",
                    "%s in %s gets many tiny %s %ss", row->dataset->name, row->dataset->file,
                    are_uncoordinated ? "independent" : "adjacent", verb);
    finding_note(finding,
                 "%" PRIu64 " %ss of %" PRIu64 " bytes on average moved %s in %s; %" PRIu64
                 " began where the one before ended",
                 small->calls, verb, each, words_bytes(small->bytes).text,
                 words_duration(small->nanoseconds).text, small->adjacent);
    finding_fix(finding, are_uncoordinated ? FIX_BATCH_COLLECTIVELY : FIX_BATCH_IN_BUFFER, verb,
                words_number(batch).text, words_bytes(batch * each).text);
    finding_number(finding, "calls", small->calls);
    finding_number(finding, "bytes", small->bytes);
    finding_number(finding, "nanoseconds", small->nanoseconds);
    finding_saves(finding, (small->nanoseconds - small->nanoseconds / batch) / processes);
    finding_about(finding, row->dataset->file, row->dataset->name);
    finding_locate(finding, row->location);
    report_raised_by(report_add(report, finding, &loop->ranks), row->process);
}

static void advise_on_small_transfers(struct report *report)
{
    struct entry *loops = NULL;

    for (const struct report_row *row = report->rows; row; row = row->next) {
        const struct small_row *kept = table_find(*small_rows(report), row->key);
        if (kept && kept->small.calls)
            add_row(&loops, row, &kept->small);
    }
    for (const struct loop *loop = (void *)loops; loop; loop = table_next(loop))
        advise(report, loop);
    table_free(&loops, free_loop);
}

static void release(void *table)
{
    table_free(table, NULL);
}

const struct report_checker small_transfers_checker = {.row = count_small,
                                                       .check = advise_on_small_transfers,
                                                       .state_size = sizeof(struct entry *),
                                                       .release = release};
