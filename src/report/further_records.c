#include "report/further_records.h"

#include "report/last_notes.h"

struct place {
    struct entry entry;
    size_t position; /* plus one */
};

/* What the headers alone tell. A process has finished once all its records have, but a halt
 * finishes only the record of the error. */
static void fold_header(struct process *process, const struct process *further)
{
    unsigned any = process->state | further->state, all = process->state & further->state;
    uint64_t ticks = further->status[STATUS_TICKS];

    process->state = (any & ~STATE_FINISHED) | ((any & STATE_HALTED ? any : all) & STATE_FINISHED);
    process->running = (process->running || further->running) && !(process->state & STATE_FINISHED);
    process->status[STATUS_TICKS] = (process->status[STATUS_TICKS] + ticks / 2 * 2) | ticks % 2;
    process->forked |= further->forked;
    process->is_worker |= further->is_worker;
    process->lags |= further->lags;
    process->seen = larger(process->seen, further->seen);
    if (further->started < process->started) {
        process->started = further->started;
        process->age = further->age;
    }
}

/* The ranks are compared through the record that stands for the process. */
static void add_record(struct process *process, struct process record)
{
    struct process *added =
        must(array_add(&process->further, &process->further_count, sizeof *added));

    *added = record;
    if (!record.follows_mpi)
        return;
    record.further = process->further;
    record.further_count = process->further_count;
    process->further = NULL;
    process->further_count = 0;
    *added = *process;
    *process = record;
}

void further_records_gather(struct report *report)
{
    struct entry *places = NULL;
    size_t kept = 0;

    for (size_t i = 0; i < report->process_count; i++) {
        struct process record = report->processes[i];
        uint64_t key = hash_string(hash_string(record.image, record.host), record.job);
        struct place *place = must(
            table_get(&places, hash_mix(hash_mix(key, record.pid), record.birth), sizeof *place));
        if (record.image && place->position) {
            add_record(&report->processes[place->position - 1], record);
        } else {
            report->processes[kept] = record;
            place->position = ++kept;
        }
    }
    report->process_count = kept;
    for (struct process *process = report->processes; process < report->processes + kept; process++)
        for (size_t i = 0; i < process->further_count; i++)
            fold_header(process, &process->further[i]);
    table_free(&places, NULL);
}

void further_records_prepare(struct process *process)
{
    for (size_t i = 0; i < process->further_count; i++) {
        struct process *further = &process->further[i];
        further->rank = process->rank;
        further->size = process->size;
        further->launch = process->launch;
        further->job_key = process->job_key;
    }
}

static void fold_call(struct process *process, const struct process *further)
{
    bool is_later = process_is_in_call(further) || !process->api ||
                    further->status[STATUS_SEEN] > process->status[STATUS_SEEN];

    if (process_is_in_call(process) || !further->api || !is_later)
        return;
    process->api = further->api;
    process->file = further->file;
    process->object = further->object;
    process->location = further->location;
    process->status[STATUS_SEEN] = further->status[STATUS_SEEN];
}

static void fold_damage(struct report *report, struct process *process,
                        const struct process *further)
{
    struct text problem = {0};

    if (process->problem || !process_was_read_in_part(further))
        return;
    text_format(&problem, "in its further record %s, %s", further->path,
                further->problem ? further->problem : "the end is missing");
    process->problem = report_string(report, text_string(&problem));
    text_free(&problem);
}

void further_records_fold(struct report *report, struct process *process)
{
    for (size_t i = 0; i < process->further_count; i++) {
        struct process *further = &process->further[i];
        fold_call(process, further);
        fold_header(process, further);
        fold_damage(report, process, further);
        last_notes_move(process, further);
        process->hdf5_nanoseconds =
            saturating_sum(process->hdf5_nanoseconds, further->hdf5_nanoseconds);
    }
}
