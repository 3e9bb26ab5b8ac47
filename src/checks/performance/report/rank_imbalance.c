/* rank-imbalance: a few ranks move most of the bytes of large collective transfers.
 *
 * A collective call ends when its slowest rank does, so the others wait. It is raised when a
 * quarter of the ranks moves three quarters of a dataset's collective bytes (nine tenths, with
 * fewer than four ranks), and the busiest moves at least 8 MiB, and 1 MiB a call.
 *
 * Wrong:
 *     count = rank == 0 ? total : 0;
 * Right:
 *     count = total / ranks;
 */
#include "checks/performance/report/advice.h"

enum {
    BYTES_THAT_MATTER = 8 << 20,
    LARGE_CALL = 1 << 20
};

struct share {
    int rank;
    uint64_t calls, bytes, nanoseconds;
};

/* The collective transfers of one dataset, kept under its key. */
struct balance {
    struct entry entry;
    struct share *shares;
    size_t count;
    struct location *location; /* of the row that moved most */
    const struct process *process;
    uint64_t peak;
};

extern const struct report_checker rank_imbalance_checker;

static struct entry **balances(struct report *report)
{
    return checker_state(report, &rank_imbalance_checker);
}

static void count_share(struct report *report, const struct report_row *row,
                        const struct row_part *part)
{
    if (!io_mode_is_collective(row->mode.mode))
        return;
    struct balance *balance = must(table_get(balances(report), row->dataset->key, sizeof *balance));
    struct share *share = balance->count ? &balance->shares[balance->count - 1] : NULL;
    if (!share || share->rank != part->rank)
        share = must(array_add(&balance->shares, &balance->count, sizeof *share));
    share->rank = part->rank;
    share->calls = saturating_sum(share->calls, part->sums[ROW_CALLS]);
    share->bytes += part->sums[ROW_BYTES];
    share->nanoseconds += part->sums[ROW_NANOSECONDS];
    if (row->bytes > balance->peak) {
        balance->peak = row->bytes;
        balance->location = row->location;
        balance->process = row->process;
    }
}

static int busiest_first(const void *a, const void *b)
{
    return compare_numbers(((const struct share *)b)->bytes, ((const struct share *)a)->bytes);
}

static void advise(struct report *report, const struct report_dataset *dataset,
                   const struct balance *balance)
{
    const struct share *shares = balance->shares;
    uint64_t total = 0, top = 0, waited = 0;
    size_t count = balance->count, few = 0;
    struct findings list = {0};
    struct ranks busy = {0};

    for (size_t i = 0; i < count; i++)
        total += shares[i].bytes;
    uint64_t most = count < 4 ? total / 10 * 9 : total / 4 * 3;
    while (top < most && few < larger(count / 4, 1))
        top += shares[few++].bytes;
    if (top < most || shares[0].bytes < BYTES_THAT_MATTER ||
        shares[0].bytes / shares[0].calls < LARGE_CALL)
        return;
    for (size_t i = 0; i < count; i++) {
        if (i < few)
            ranks_add(&busy, shares[i].rank);
        else
            waited += shares[i].nanoseconds;
    }
    struct finding *finding = finding_add(&list, CHECK_RANK_IMBALANCE, "few-ranks",
                                          "a few ranks move most of %s in %s while the rest wait",
                                          dataset->name, dataset->file);
    finding_note(finding, "%zu of %zu ranks moved %s of %s (%.0f%%) in collective calls", few,
                 count, words_bytes(top).text, words_bytes(total).text,
                 100.0 * (double)top / (double)total);
    finding_note(finding, "the other %zu spent %s in those calls between them, moving %s",
                 count - few, words_duration(waited).text, words_bytes(total - top).text);
    finding_fix(finding, FIX_SPREAD_DATA, words_bytes(total / count).text);
    finding_number(finding, "bytes", total);
    finding_number(finding, "busiest_bytes", top);
    /* With an even share, the busiest rank would move only so much. */
    finding_saves(finding,
                  (uint64_t)((double)shares[0].nanoseconds *
                             (1 - (double)total / (double)count / (double)shares[0].bytes)));
    finding_about(finding, dataset->file, dataset->name);
    finding_locate(finding, balance->location);
    report_raised_by(report_add(report, finding, &busy), balance->process);
    ranks_free(&busy);
}

static void check_balance(struct report *report)
{
    /* Some of the ranks say nothing about the balance of all. */
    if (report->filter.ranks.run_count)
        return;
    for (const struct report_dataset *dataset = report->datasets; dataset;
         dataset = dataset->next) {
        struct balance *balance = table_find(*balances(report), dataset->key);
        if (!balance || balance->count < 2 || !dataset->is_shared)
            continue;
        array_sort(balance->shares, balance->count, sizeof *balance->shares, busiest_first);
        advise(report, dataset, balance);
    }
}

static void free_balance(void *balance)
{
    free(((struct balance *)balance)->shares);
}

static void release(void *table)
{
    table_free(table, free_balance);
}

const struct report_checker rank_imbalance_checker = {.row = count_share,
                                                      .check = check_balance,
                                                      .state_size = sizeof(struct entry *),
                                                      .release = release};
