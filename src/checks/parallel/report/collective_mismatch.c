/* collective-mismatch: the ranks that share a file did not make the same collective calls.
 *
 * Every rank keeps its own copy of a parallel file's structure, so all of them must make each call
 * that changes it, and each transfer in collective mode, in the same order and with the same names,
 * shapes, types, properties and attribute values. If they do not, the job hangs, often much later
 * in H5Fclose, or leaves a wrong file. The finding names the first call at which they differ, or
 * the calls, HDF5's or MPI's, in which they wait for each other.
 *
 * Some calls are collective without looking it: opening a dataset that has no storage yet in a
 * writable file, H5Rcreate of a region, opens and queries under collective metadata reads, and
 * those that duplicate a communicator, such as H5Pset_fapl_mpio and H5Fis_accessible.
 *
 * Wrong:
 *     if (count > 0)
 *         H5Dwrite(x, H5T_NATIVE_INT, memory, space, collective, values);
 * Right:
 *     if (count == 0) {
 *         H5Sselect_none(memory);
 *         H5Sselect_none(space);
 *     }
 *     H5Dwrite(x, H5T_NATIVE_INT, memory, space, collective, values);
 */
#include "checks/parallel/report/collective_deadlock.h"
#include "checks/parallel/report/history.h"
#include "checks/parallel/report/streams.h"
#include "model/dimensions.h"
#include "report/rank_groups.h"

#include <inttypes.h>

enum {
    FILES_EXPLAINED = 8 /* each costs a second reading of the records that differ */
};

/* Ranks whose histories are equal; one of them stands for all. */
struct class
{
    struct entry entry;
    const struct member *member;
    struct parting parting;
    bool parts;
};

struct comparison {
    struct report *report;
    const struct shared_stream *stream;
    struct entry *classes;
    struct parting first; /* calls[0] is that of the longest history */
    bool found;
};

static uint64_t class_key(const struct member *member)
{
    return hash_mix(member->count, member->chain);
}

static bool is_whole(const struct process *process)
{
    return !process->problem && !process->cut;
}

/* A rank that has left MPI will make no further call, unlike one that is only slow or was killed.
 */
static bool has_given_up(const struct process *process)
{
    return process->state & STATE_LEFT_MPI && !process_is_in_call(process) &&
           !(process->state & STATE_PARTIAL) && is_whole(process);
}

static uint64_t fewest_final_calls(const struct comparison *comparison)
{
    const struct report *report = comparison->report;
    const struct shared_stream *stream = comparison->stream;
    uint64_t fewest = UINT64_MAX;

    for (size_t i = 0; i < stream->member_count; i++)
        if (has_given_up(stream->members[i].process) && !stream->members[i].process->forked)
            fewest = smaller(fewest, stream->members[i].count);
    /* A search of the whole job for each of many small groups would take quadratic time. */
    if (stream->member_count >= ranks_count(stream->group))
        return fewest;
    for (const struct process *process = report->processes;
         process < report->processes + report->process_count; process++)
        if (stream_includes(stream, process) && has_given_up(process))
            fewest = smaller(fewest, stream_calls_of(stream, process));
    return fewest;
}

/* A damaged record would hide where the others differ, so it stands in only for lack of better. */
static const struct member *fuller(const struct member *a, const struct member *b)
{
    if (a && is_whole(a->process) != is_whole(b->process))
        return is_whole(a->process) ? a : b;
    return a && a->count >= b->count ? a : b;
}

static const struct member *sort_into_classes(struct comparison *comparison)
{
    const struct shared_stream *stream = comparison->stream;
    const struct member *longest = NULL;

    for (const struct member *member = stream->members;
         member < stream->members + stream->member_count; member++) {
        if (member->process->state & STATE_PARTIAL)
            continue;
        struct class *class =
            must(table_get(&comparison->classes, class_key(member), sizeof *class));
        class->member = fuller(class->member, member);
        longest = fuller(longest, member);
    }
    return longest;
}

/* Any two ranks that differ do so no earlier than one of them differs from the longest history. */
static void compare(struct comparison *comparison)
{
    const struct member *longest = sort_into_classes(comparison);
    struct history reference, other;

    if (!longest)
        return;
    uint64_t fewest = fewest_final_calls(comparison);
    if (table_count(comparison->classes) < 2 && fewest >= longest->count)
        return;
    history_load(&reference, comparison->report, longest->process, longest->id,
                 comparison->stream->file);
    if ((comparison->found = fewest < longest->count))
        comparison->first = history_outlasts(&reference, fewest);
    for (struct class *class = (void *)comparison->classes; class; class = table_next(class)) {
        if (class_key(class->member) == class_key(longest))
            continue;
        history_load(&other, comparison->report, class->member->process, class->member->id,
                     comparison->stream->file);
        class->parts = histories_part(&reference, &other, &class->parting);
        history_free(&other);
        if (class->parts &&
            (!comparison->found || class->parting.index <= comparison->first.index)) {
            comparison->first = class->parting;
            comparison->found = true;
        }
    }
    history_free(&reference);
}

static void describe_call(struct text *out, const struct past_call *call)
{
    if (!call->text) {
        text_add(out, "a call of which the record keeps no detail");
        return;
    }
    struct call_name name = call_name_at(call->location, call->api);
    const char *rest = call->text + strcspn(call->text, " ");
    /* Not "writing an attribute on attribute units". */
    if (string_ends(name.text, " an attribute") && string_starts(rest, " on attribute ")) {
        name.text[strlen(name.text) - strlen(" an attribute")] = '\0';
        rest += strlen(" on");
    }
    text_add(out, name.text);
    if (call->arguments_lost && call->object)
        text_format(out, " on %s (its arguments were not kept)", call->object);
    else
        add_with_shapes_at(out, call->location, rest);
    if (call->location) {
        text_add(out, " at ");
        location_with_callers(out, call->location);
    }
}

/* NULL if the rank has not come that far. */
static const struct past_call *call_of(const struct comparison *comparison,
                                       const struct member *member)
{
    const struct class *class = member ? table_find(comparison->classes, class_key(member)) : NULL;

    if (!class || member->count <= comparison->first.last_index)
        return NULL;
    return class->parts && class->parting.index == comparison->first.index
               ? &class->parting.calls[1]
               : &comparison->first.calls[0];
}

static bool is_close(const struct past_call *call)
{
    return call->role == ROLE_CLOSE;
}

static void suggest(struct finding *finding, const struct parting *parting)
{
    const struct past_call *a = &parting->calls[0], *b = &parting->calls[1];
    bool same_call = a->text && b->text && strcmp(a->api, b->api) == 0 &&
                     string_compare(a->object, b->object) == 0;

    unsigned roles = 1U << a->role | 1U << b->role;

    if (same_call && strcmp(a->text, b->text) == 0 && !a->arguments_lost)
        finding_note(finding, "the calls differ in a detail not shown: a property, the type's "
                              "layout or a later value");
    if (roles & 1U << ROLE_COMMUNICATOR_COPY)
        finding_fix(finding, FIX_SAME_LIST_CALLS);
    else if (roles & 1U << ROLE_METADATA_READ)
        finding_fix(finding, FIX_SAME_METADATA_READS);
    else if (roles & 1U << ROLE_ALLOCATING_OPEN)
        finding_fix(finding, FIX_OPEN_ON_ALL_RANKS);
    else if (same_call && a->role == ROLE_ATTRIBUTE_WRITE)
        finding_fix(finding, FIX_SAME_ATTRIBUTE_VALUE);
    else if (same_call)
        finding_fix(finding, FIX_SAME_ARGUMENTS);
    else if (a->role == ROLE_TRANSFER || b->role == ROLE_TRANSFER)
        finding_fix(finding, FIX_JOIN_COLLECTIVE_TRANSFER);
    else
        finding_fix(finding, FIX_SAME_CALLS);
}

/* The finding points at the call that the others missed, or else at the one that fewest made. */
static const struct past_call *culprit(const struct parting *parting, size_t first_count,
                                       size_t others_count)
{
    const struct past_call *a = &parting->calls[0], *b = &parting->calls[1];

    if (!a->text || !b->text || is_close(a) != is_close(b))
        return !b->text || (a->text && is_close(b)) ? a : b;
    if (first_count == others_count && a->role == ROLE_ALLOCATING_OPEN)
        return a;
    return first_count < others_count ? a : b;
}

/* Ranks that only wrote different values are still in step, so a wait has some other cause. */
static bool explains_a_hang(const struct comparison *comparison)
{
    const struct past_call *calls = comparison->first.calls;
    const struct member *waiting = NULL;

    for (int side = 0; side < 2; side++)
        if (calls[side].role != ROLE_ATTRIBUTE_WRITE ||
            string_compare(calls[0].object, calls[1].object) != 0)
            return true;
    for (size_t i = 0; i < comparison->stream->member_count; i++) {
        const struct member *member = &comparison->stream->members[i];
        if (has_given_up(member->process))
            return true;
        if (stream_awaited(comparison->report, member->process) != comparison->stream)
            continue;
        if (waiting && (waiting->count != member->count || waiting->last != member->last))
            return true;
        waiting = member;
    }
    return false;
}

static struct finding *begin_finding(const struct comparison *comparison)
{
    const struct parting *first = &comparison->first;
    struct findings list = {0};
    struct text where = {0};

    text_format(&where, "%s%" PRIu64,
                first->index == first->last_index ? "at collective call "
                                                  : "among collective calls ",
                first->index + 1);
    if (first->index != first->last_index)
        text_format(&where, "..%" PRIu64, first->last_index + 1);
    struct finding *finding = must(finding_add(&list, CHECK_COLLECTIVE_MISMATCH, "calls-differ",
                                               "the ranks of %s part ways %s",
                                               comparison->stream->file, text_string(&where)));
    text_free(&where);
    finding_number(finding, "call", first->index + 1);
    finding_number(finding, "last_call", first->last_index + 1);
    return finding;
}

static void note_context(struct finding *finding, const struct parting *parting)
{
    struct text shared = {0};

    describe_call(&shared, &parting->shared);
    if (parting->shared.text)
        finding_note(finding, "the last call that they shared was %s", text_string(&shared));
    if (parting->suspect)
        finding_note(finding,
                     "shown is call %" PRIu64 ", the first of these that comes from a new line and "
                     "that the others never made",
                     parting->suspect + 1);
    else if (parting->index != parting->last_index)
        finding_note(finding, "this late in a long run, the records keep only sums over many "
                              "calls; with the option trace=1, the very call is found");
    text_free(&shared);
}

/* Whether the process, unlike some others, failed in the last call that they shared, or failed and
 * then only cleaned up. `call` is its next one, or NULL. */
static bool left_after_failure(const struct comparison *comparison, const struct process *process,
                               const struct past_call *call)
{
    const struct report_finding *failure = process->last_failure;
    const struct past_call *shared = &comparison->first.shared;

    if (!failure || ranks_count(&failure->ranks) >= comparison->stream->member_count)
        return false;
    if (shared->location && stack_hash(shared->location) == stack_hash(failure->finding->location))
        return string_compare(failure->finding->file, comparison->stream->file) == 0;
    return process->stopped_at_failure && (!call || is_close(call));
}

/* NULL if the report's filter leaves it out. */
static struct report_finding *explain(const struct comparison *comparison)
{
    struct report *report = comparison->report;
    struct finding *finding = begin_finding(comparison);
    struct entry *groups = NULL, *sides = NULL;
    struct ranks ranks = {0};
    struct text statement = {0};
    size_t counts[2] = {0, 0};
    struct report_finding *cause = NULL;

    for (const struct process *process = report->processes;
         process < report->processes + report->process_count; process++) {
        const struct member *member = stream_member(comparison->stream, process);
        const struct past_call *call = call_of(comparison, member);
        if (!member && !stream_includes(comparison->stream, process))
            continue;
        text_clear(&statement);
        if (call)
            describe_call(&statement, call);
        else
            text_add(&statement,
                     has_given_up(process) ? "never made that call" : "has not come that far");
        counts[call != &comparison->first.calls[0]] += call != NULL;
        uint64_t key = call ? call->signature + (call != &comparison->first.calls[0]) : 0;
        rank_groups_add(&groups, process->rank, key, text_string(&statement));
        rank_groups_add_side(&sides, process, key, text_string(&statement),
                             call ? call->location : NULL);
        ranks_add(&ranks, process->rank);
        if (!cause && left_after_failure(comparison, process, call))
            cause = process->last_failure;
    }
    text_clear(&statement);
    if (comparison->first.shared.text)
        describe_call(&statement, &comparison->first.shared);

    rank_groups_note(&groups, finding, RANK_GROUPS_SHOWN);
    note_context(finding, &comparison->first);
    suggest(finding, &comparison->first);
    rank_groups_note_whereabouts(report, &ranks, comparison->stream->launch, finding);
    const struct past_call *call = culprit(&comparison->first, counts[0], counts[1]);
    if (call->text && strstr(call->text, "shape "))
        note_dimension_order(finding, call->location);
    if (comparison->stream->is_file)
        finding_about(finding, comparison->stream->file, call->owner);
    finding_about_attribute(finding, call->attribute);
    finding_locate(finding, call->location);
    report->ranks_diverged |= explains_a_hang(comparison);
    struct report_finding *item = report_add(report, finding, &ranks);
    report_raised_by(item, comparison->stream->members[0].process);
    if (item)
        item->cause = cause;
    rank_groups_draw(&sides, report, item, text_string(&statement));
    text_free(&statement);
    ranks_free(&ranks);
    return item;
}

static bool holds_up_a_rank(struct report *report, const struct shared_stream *stream)
{
    for (size_t i = 0; i < stream->member_count; i++)
        if (stream_awaited(report, stream->members[i].process) == stream)
            return true;
    return false;
}

static bool has_unequal_members(const struct shared_stream *stream)
{
    for (size_t i = 1; i < stream->member_count; i++)
        if (class_key(&stream->members[i]) != class_key(stream->members))
            return true;
    return false;
}

static void check_collective_order(struct report *report)
{
    struct report_finding *last = NULL;
    size_t explained = 0, passed_over = 0;

    for (const struct shared_stream *stream = streams_first(report); stream;
         stream = table_next(stream)) {
        struct comparison comparison = {report, stream};
        /* However many files went wrong before, the one that the job hangs on is explained. */
        if (explained >= FILES_EXPLAINED &&
            (report->ranks_diverged || !holds_up_a_rank(report, stream))) {
            passed_over += has_unequal_members(stream);
            continue;
        }
        compare(&comparison);
        struct report_finding *item = comparison.found ? explain(&comparison) : NULL;
        explained += item != NULL;
        last = item ? item : last;
        table_free(&comparison.classes, NULL);
    }
    if (passed_over)
        finding_note(
            last->finding,
            "the ranks' calls also differ on %zu more file%s; report --file NAME compares one",
            passed_over, plural(passed_over));
    if (!report->ranks_diverged)
        check_collective_deadlock(report);
}

/* It runs early because other checks ask whether the ranks diverged. */
const struct report_checker collective_mismatch_checker = {.prepare = check_collective_order};
