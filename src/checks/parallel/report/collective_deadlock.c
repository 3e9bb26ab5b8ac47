/* The collective mismatch that no single file shows: ranks wait for each other on two files. */
#include "checks/parallel/report/collective_mismatch.h"
#include "report/rank_groups.h"

enum {
    STREAMS_CROSSED = 64
};

/* Whether `waiting` is in a call that cannot end before `other` makes it, which it has not. */
static bool waits_for(const struct process *waiting, const struct process *other)
{
    return stream_includes(waiting->stream, other) &&
           stream_calls_of(waiting->stream, other) < stream_calls_of(waiting->stream, waiting);
}

static void explain_deadlock(struct report *report, const struct process *a,
                             const struct process *b)
{
    struct findings list = {0};
    struct ranks ranks = {0};
    struct entry *sides = NULL;
    struct text call = {0};
    struct finding *finding = must(
        finding_add(&list, CHECK_COLLECTIVE_MISMATCH,
                    "ranks wait for each other in collective calls on different files, %s and %s",
                    a->stream->file, b->stream->file));

    for (const struct process *process = report->processes;
         process < report->processes + report->process_count; process++) {
        if (process->stream != a->stream && process->stream != b->stream)
            continue;
        ranks_add(&ranks, process->rank);
        text_clear(&call);
        text_format(&call, "a collective call on %s", process->stream->file);
        rank_groups_add_side(&sides, process, text_string(&call));
    }
    rank_groups_draw(&sides, finding, "");
    finding_note(finding,
                 "rank %d is in a call on %s that rank %d has not made, and rank %d in one on %s "
                 "that rank %d has not made",
                 a->rank, a->stream->file, b->rank, b->rank, b->stream->file, a->rank);
    rank_groups_note_whereabouts(report, &ranks, a->launch, finding);
    finding_help(finding, "open, transfer, flush and close in the same order on every rank; an id "
                          "left open on one rank keeps its H5Fclose from closing the file");
    finding_about(finding, a->stream->file, a->object);
    finding_locate(finding, a->location);
    report->ranks_diverged = true;
    report_add(report, finding, &ranks);
    text_free(&call);
    ranks_free(&ranks);
}

void check_collective_deadlock(struct report *report)
{
    const struct process *waiting[STREAMS_CROSSED];
    size_t count = 0;

    for (const struct process *process = report->processes;
         process < report->processes + report->process_count && count < STREAMS_CROSSED;
         process++) {
        bool is_new =
            process->stream && process->status[STATUS_BARRIER] && !(process->state & STATE_PARTIAL);
        for (size_t i = 0; is_new && i < count; i++)
            is_new = waiting[i]->stream != process->stream;
        for (size_t i = 0; is_new && i < count; i++) {
            if (waits_for(process, waiting[i]) && waits_for(waiting[i], process)) {
                explain_deadlock(report, waiting[i], process);
                return;
            }
        }
        if (is_new)
            waiting[count++] = process;
    }
}
