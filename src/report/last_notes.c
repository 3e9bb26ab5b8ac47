#include "report/last_notes.h"

struct last_note {
    struct report_finding *item;
    uint64_t sequence, standing, place;
};

struct bad_end {
    struct entry entry;
    const struct traceback *traceback;
};

void keep_if_latest(struct process *process, struct report_finding *item,
                    const uint64_t seen[SEEN_COUNTERS])
{
    bool is_last = item->finding->severity == SEVERITY_NOTE && seen[SEEN_STANDING] == STANDING_LAST;

    if ((is_last || seen[SEEN_SHOWN]) && seen[SEEN_SEQUENCE] > process->last_failure_sequence) {
        process->last_failure = item;
        process->last_failure_sequence = seen[SEEN_SEQUENCE];
        process->stopped_at_failure = is_last;
    }
    if (item->finding->severity == SEVERITY_NOTE && seen[SEEN_STANDING] != STANDING_VOID)
        *(struct last_note *)must(
            array_add(&process->notes, &process->note_count, sizeof *process->notes)) =
            (struct last_note){item, seen[SEEN_SEQUENCE], seen[SEEN_STANDING], seen[SEEN_PLACE]};
}

bool merge_traceback(struct reader *reader, const struct fields *fields)
{
    struct traceback *traceback = reader->process->traceback =
        must(realloc(reader->process->traceback, sizeof *traceback));

    traceback->count =
        field_numbers(fields, "places", traceback->places, LENGTH(traceback->places));
    return true;
}

void last_notes_move(struct process *process, struct process *further)
{
    for (size_t i = 0; i < further->note_count; i++)
        *(struct last_note *)must(array_add(&process->notes, &process->note_count,
                                            sizeof *process->notes)) = further->notes[i];
    if (further->last_failure_sequence > process->last_failure_sequence) {
        process->last_failure = further->last_failure;
        process->last_failure_sequence = further->last_failure_sequence;
        process->stopped_at_failure = further->stopped_at_failure;
    }
    if (process->traceback)
        free(further->traceback);
    else
        process->traceback = further->traceback;
    free(further->notes);
    further->notes = NULL;
    further->traceback = NULL;
    further->note_count = 0;
}

static void raise_cause(const struct process *process, const struct traceback *traceback)
{
    const struct last_note *cause = NULL;

    for (size_t i = 0; i < process->note_count; i++) {
        const struct last_note *note = &process->notes[i];
        if ((!cause || note->sequence > cause->sequence) &&
            may_be_cause(note->standing, note->place, traceback))
            cause = note;
    }
    if (cause)
        cause->item->is_loud = true;
}

/* A worker's exception is raised again in its parent, so it is the parent that ends badly. */
void raise_last_notes(struct report *report)
{
    struct process *first = report->processes, *end = first + report->process_count;
    struct entry *bad_ends = NULL;

    for (const struct process *process = first; process < end; process++)
        if (process->state & STATE_FAILED || (process_died(process) && !process->forked))
            ((struct bad_end *)must(table_get(&bad_ends, hash_string(process->pid, process->host),
                                              sizeof(struct bad_end))))
                ->traceback = process->traceback;
    for (const struct process *process = first; process < end; process++) {
        const struct bad_end *own = table_find(bad_ends, hash_string(process->pid, process->host)),
                             *parents = table_find(bad_ends,
                                                   hash_string(process->parent_pid, process->host));
        const struct bad_end *decisive = own && (own->traceback || !parents) ? own : parents;
        /* A process that died inside a call has that call for its cause. */
        if (decisive && (decisive->traceback || !process_is_in_call(process)))
            raise_cause(process, decisive->traceback);
    }
    for (struct process *process = first; process < end; process++) {
        free(process->notes);
        free(process->traceback);
        process->notes = NULL;
        process->traceback = NULL;
        process->note_count = 0;
    }
    table_free(&bad_ends, NULL);
}
