#include "checks/parallel/report/collective_deadlock.h"

#include "checks/parallel/report/streams.h"
#include "report/rank_groups.h"

enum {
    STREAMS_CROSSED = 64
};

/* Whether `waiting` is in a call that cannot end before `other` makes it, which it has not. */
static bool waits_for(struct report *report, const struct process *waiting,
                      const struct process *other)
{
    const struct shared_stream *stream = stream_awaited(report, waiting);

    return stream_includes(stream, other) &&
           stream_calls_of(stream, other) < stream_calls_of(stream, waiting);
}

static void explain_deadlock(struct report *report, const struct process *a,
                             const struct process *b)
{
    const struct shared_stream *of_a = stream_awaited(report, a), *of_b = stream_awaited(report, b);
    struct findings list = {0};
    struct ranks ranks = {0};
    struct entry *sides = NULL;
    struct text call = {0};
    struct finding *finding = must(finding_add(
        &list, CHECK_COLLECTIVE_MISMATCH, "crossed-files",
        "ranks wait for each other in collective calls on %s%s and %s",
        of_a->is_file && of_b->is_file ? "different files, " : "", of_a->file, of_b->file));

    for (const struct process *process = report->processes;
         process < report->processes + report->process_count; process++) {
        const struct shared_stream *stream = stream_awaited(report, process);
        if (stream != of_a && stream != of_b)
            continue;
        ranks_add(&ranks, process->rank);
        text_clear(&call);
        text_format(&call, "a collective call on %s", stream->file);
        rank_groups_add_side(&sides, process, stream == of_a, text_string(&call),
                             process->location);
    }

    finding_note(finding,
                 "rank %d is in a call on %s that rank %d has not made, and rank %d in one on %s "
                 "that rank %d has not made",
                 a->rank, of_a->file, b->rank, b->rank, of_b->file, a->rank);
    rank_groups_note_whereabouts(report, &ranks, a->launch, finding);
    finding_fix(finding,
                of_a->is_file && of_b->is_file ? FIX_SAME_ORDER_OF_FILES : FIX_SAME_LIST_CALLS);
    finding_about(finding, (of_a->is_file ? of_a : of_b)->file, a->object);
    finding_locate(finding, a->location);
    report->ranks_diverged = true;
    struct report_finding *item = report_add(report, finding, &ranks);
    report_raised_by(item, a);
    rank_groups_draw(&sides, report, item, "");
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
        const struct shared_stream *stream = stream_awaited(report, process);
        bool is_new =
            stream && process->status[STATUS_BARRIER] && !(process->state & STATE_PARTIAL);
        for (size_t i = 0; is_new && i < count; i++)
            is_new = stream_awaited(report, waiting[i]) != stream;
        for (size_t i = 0; is_new && i < count; i++) {
            if (waits_for(report, process, waiting[i]) && waits_for(report, waiting[i], process)) {
                explain_deadlock(report, waiting[i], process);
                return;
            }
        }
        if (is_new)
            waiting[count++] = process;
    }
}
