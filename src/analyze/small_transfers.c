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
#include "analyze/advice.h"

enum {
    MANY_CALLS = 2000,
    MANY_SHARED_WRITES = 1000,
    GOOD_TRANSFER = 1 << 20
};

void advise_on_small_transfers(struct report *report, const struct report_row *row)
{
    const struct small_calls *small = &row->small;
    size_t ranks = ranks_count(&row->ranks), processes = larger(ranks, 1);
    bool are_adjacent = small->calls / processes >= MANY_CALLS &&
                        small->adjacent >= small->calls / 4 * 3 &&
                        time_matters(report, small->nanoseconds, processes);
    bool are_uncoordinated =
        small->calls >= MANY_SHARED_WRITES && small->calls / processes >= MANY_SHARED_WRITES / 10 &&
        ranks > 1 && row->direction == DIRECTION_WRITE &&
        row->mode.local_cause & CAUSE_SET_INDEPENDENT && row->dataset->is_shared;
    struct findings list = {0};

    if (!are_adjacent && !are_uncoordinated)
        return;
    const char *verb = direction_names[row->direction];
    uint64_t each = larger(small->bytes / small->calls, 1),
             batch = smaller(GOOD_TRANSFER / each, small->calls / processes);
    struct finding *finding = finding_add(
        &list, CHECK_SMALL_TRANSFERS, "%s in %s gets many tiny %s %ss", row->dataset->name,
        row->dataset->file, are_uncoordinated ? "independent" : "adjacent", verb);
    finding_note(finding,
                 "%" PRIu64 " %ss of %" PRIu64 " bytes on average moved %s in %s; %" PRIu64
                 " began where the one before ended",
                 small->calls, verb, each, words_bytes(small->bytes).text,
                 words_duration(small->nanoseconds).text, small->adjacent);
    finding_help(
        finding, "%s %" PRIu64 " of them (%s) in each call%s", verb, batch,
        words_bytes(batch * each).text,
        are_uncoordinated
            ? ", in collective mode (H5Pset_dxpl_mpio), so that MPI-IO can join the ranks' pieces"
            : ", through a buffer");
    finding_about(finding, row->dataset->file, row->dataset->name);
    finding_locate(finding, row->location);
    report_add(report, finding, &row->ranks);
}
