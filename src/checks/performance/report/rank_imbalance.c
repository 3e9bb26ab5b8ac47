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

static int busiest_first(const void *a, const void *b)
{
    return compare_numbers(((const struct rank_share *)b)->collective.bytes,
                           ((const struct rank_share *)a)->collective.bytes);
}

static void advise(struct report *report, const struct report_dataset *dataset,
                   const struct rank_share *shares, size_t count)
{
    uint64_t total = 0, top = 0, waited = 0;
    size_t few = 0;
    struct findings list = {0};
    struct ranks busy = {0};

    for (size_t i = 0; i < count; i++)
        total += shares[i].collective.bytes;
    uint64_t most = count < 4 ? total / 10 * 9 : total / 4 * 3;
    while (top < most && few < larger(count / 4, 1))
        top += shares[few++].collective.bytes;
    if (top < most || shares[0].collective.bytes < BYTES_THAT_MATTER ||
        shares[0].collective.bytes / shares[0].collective.calls < LARGE_CALL)
        return;
    for (size_t i = 0; i < count; i++) {
        if (i < few)
            ranks_add(&busy, shares[i].rank);
        else
            waited += shares[i].collective.nanoseconds;
    }
    struct finding *finding = finding_add(&list, CHECK_RANK_IMBALANCE,
                                          "a few ranks move most of %s in %s while the rest wait",
                                          dataset->name, dataset->file);
    finding_note(finding, "%zu of %zu ranks moved %s of %s (%.0f%%) in collective calls", few,
                 count, words_bytes(top).text, words_bytes(total).text,
                 100.0 * (double)top / (double)total);
    finding_note(finding, "the other %zu spent %s in those calls between them, moving %s",
                 count - few, words_duration(waited).text, words_bytes(total - top).text);
    finding_help(finding, "spread the data so that each rank moves about %s",
                 words_bytes(total / count).text);
    finding_about(finding, dataset->file, dataset->name);
    finding_locate(finding, dataset->collective_location);
    report_add(report, finding, &busy);
    ranks_free(&busy);
}

void advise_on_balance(struct report *report, const struct report_dataset *dataset)
{
    struct rank_share *shares = NULL;
    size_t count = 0;

    for (size_t i = 0; i < dataset->share_count; i++)
        if (dataset->shares[i].collective.calls)
            *(struct rank_share *)must(array_add(&shares, &count, sizeof *shares)) =
                dataset->shares[i];
    array_sort(shares, count, sizeof *shares, busiest_first);
    if (count > 1 && dataset->is_shared)
        advise(report, dataset, shares, count);
    free(shares);
}
