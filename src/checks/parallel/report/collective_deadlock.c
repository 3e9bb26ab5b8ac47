#include "checks/parallel/report/collective_deadlock.h"

#include "checks/parallel/report/streams.h"
#include "checks/parallel/report/waits.h"
#include "report/outcome.h"
#include "report/rank_groups.h"

enum {
    STREAMS_CROSSED = 64,
    WAITS_SHOWN = 4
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

static void check_crossed_files(struct report *report)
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

static bool is_in_hdf5(const struct process *process)
{
    return process_is_placed_by_mpi(process) ? !string_starts(process->mpi_api, "MPI_")
                                             : process_is_in_call(process);
}

static void add_call(struct text *out, const struct process *process)
{
    if (process_is_placed_by_mpi(process))
        text_add(out, process->mpi_api);
    else if (!process_is_in_call(process))
        text_add(out, process->state & STATE_LEFT_MPI ? "MPI_Finalize" : "an MPI call");
    else
        text_add(out, process->api ? call_name_at(process->location, process->api).text
                                   : "an HDF5 call");
}

/* Begins with a rank in HDF5, if there is one. */
static struct finding *describe_cycle(const struct process **cycle, size_t length, size_t first)
{
    struct findings list = {0};
    struct text calls = {0}, order = {0};

    add_call(&calls, cycle[first]);
    text_add(&calls, " and ");
    add_call(&calls, cycle[(first + 1) % length]);
    text_format(&order, "rank %d waits", cycle[first]->rank);
    for (size_t i = 1; i < smaller(length, WAITS_SHOWN); i++)
        text_format(&order, " for rank %d, which waits", cycle[(first + i) % length]->rank);
    if (length > WAITS_SHOWN)
        text_format(&order, ", through %zu more,", length - WAITS_SHOWN);
    struct finding *finding = must(finding_add(&list, CHECK_COLLECTIVE_MISMATCH, "wait-cycle",
                                               "ranks wait for each other in %s", calls.data));
    finding_note(finding, "%s for rank %d", text_string(&order), cycle[first]->rank);
    text_free(&calls);
    text_free(&order);
    return finding;
}

/* A failure in the very call that another rank is still in. */
static struct report_finding *early_failure(const struct process **cycle, size_t length,
                                            const struct process *stuck)
{
    for (size_t i = 0; stuck->location && i < length; i++) {
        struct report_finding *failure = cycle[i]->last_failure;
        if (failure && cycle[i] != stuck &&
            stack_hash(failure->finding->location) == stack_hash(stuck->location))
            return failure;
    }
    return NULL;
}

static void explain_cycle(struct report *report, const struct process **cycle, size_t length)
{
    struct report_finding *cause = NULL;
    struct ranks ranks = {0};
    struct entry *sides = NULL;
    struct text call = {0};
    size_t first = 0;

    for (size_t i = length; i-- > 0;)
        if (is_in_hdf5(cycle[i]) &&
            (!is_in_hdf5(cycle[first]) || cycle[i]->object || !cycle[first]->object))
            first = i;
    const struct process *stuck = cycle[first];
    const struct shared_stream *stream = stream_awaited(report, stuck);
    struct finding *finding = describe_cycle(cycle, length, first);
    for (const struct process *process = report->processes;
         process < report->processes + report->process_count; process++) {
        if (process->launch != stuck->launch || process->forked || process->rank == NO_RANK ||
            !(process_is_in_mpi(process) || process_is_in_call(process) ||
              process->state & STATE_LEFT_MPI))
            continue;
        ranks_add(&ranks, process->rank);
        text_clear(&call);
        add_call(&call, process);
        rank_groups_add_side(&sides, process, hash_string(0, call.data), text_string(&call),
                             process_place(process));
    }
    rank_groups_note_whereabouts(report, &ranks, stuck->launch, finding);
    if (is_in_hdf5(stuck) && (cause = early_failure(cycle, length, stuck)))
        finding_note(finding, "that call failed on rank %d, which left it without the others",
                     cause->first_rank);
    finding_fix(finding, !cause && is_in_hdf5(stuck) && stuck->object && stream
                             ? FIX_JOIN_COLLECTIVE_TRANSFER
                             : FIX_SAME_ORDER_OF_WAITS);
    finding_about(finding, stream ? stream->file : NULL, stream ? stuck->object : NULL);
    finding_locate(finding, process_place(stuck));
    report->ranks_diverged = true;
    struct report_finding *item = report_add(report, finding, &ranks);
    report_raised_by(item, stuck);
    if (item)
        item->cause = cause;
    rank_groups_draw(&sides, report, item, "");
    text_free(&call);
    ranks_free(&ranks);
}

void check_collective_deadlock(struct report *report)
{
    size_t length = 0;

    check_crossed_files(report);
    const struct process **cycle =
        report->ranks_diverged ? NULL : waits_find_cycle(report, &length);
    if (length > 1)
        explain_cycle(report, cycle, length);
    free(cycle);
}
