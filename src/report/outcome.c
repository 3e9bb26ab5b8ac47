#include "report/outcome.h"

#include "base/clock.h"
#include "base/system.h"
#include "record/line_reader.h"

#include <signal.h>

static const struct {
    const char *name;
    int number;
    bool is_fault;
} signals[] = {
    {"SIGSEGV", SIGSEGV, true},  {"SIGBUS", SIGBUS, true},    {"SIGFPE", SIGFPE, true},
    {"SIGILL", SIGILL, true},    {"SIGABRT", SIGABRT, true},  {"SIGTRAP", SIGTRAP, true},
    {"SIGSYS", SIGSYS, true},    {"SIGKILL", SIGKILL, false}, {"SIGTERM", SIGTERM, false},
    {"SIGINT", SIGINT, false},   {"SIGHUP", SIGHUP, false},   {"SIGQUIT", SIGQUIT, false},
    {"SIGPIPE", SIGPIPE, false}, {"SIGXCPU", SIGXCPU, false}, {"SIGXFSZ", SIGXFSZ, false}};

bool signal_is_fault(int signal_number)
{
    for (size_t i = 0; i < LENGTH(signals); i++)
        if (signals[i].number == signal_number)
            return signals[i].is_fault;
    return false;
}

void signal_format(struct text *out, int signal_number)
{
    for (size_t i = 0; i < LENGTH(signals); i++) {
        if (signals[i].number == signal_number) {
            text_add(out, signals[i].name);
            return;
        }
    }
    text_format(out, "signal %d", signal_number);
}

/* Jobs can share a name, so the time counts too; but another node's clock may differ. */
static bool concerns(const struct fields *fields, const struct process *process)
{
    uint64_t during[2];

    field_numbers(fields, "during", during, LENGTH(during));
    if (string_compare(field_string(fields, "job"), process->job) != 0)
        return false;
    return (process->job && string_compare(field_string(fields, "host"), process->host) != 0) ||
           (process->started >= during[0] && process->started <= during[1]);
}

static bool is_about_job(const struct report *report, const struct fields *fields, const char *job)
{
    const char *named = field_string(fields, "job");
    uint64_t during[2];
    bool matches = !report->process_count && (!job || string_compare(named, job) == 0);

    field_numbers(fields, "during", during, LENGTH(during));
    for (size_t i = 0; !matches && i < report->process_count; i++)
        matches = named ? string_compare(named, report->processes[i].job) == 0
                        : concerns(fields, &report->processes[i]) ||
                              field_number(fields, "pid") == report->processes[i].pid;
    return matches && during[1] >= report->since;
}

static void apply_ending(struct report *report, const struct fields *fields)
{
    uint64_t self[2];

    field_numbers(fields, "process", self, LENGTH(self));
    for (struct process *process = report->processes;
         process < report->processes + report->process_count; process++) {
        if (process->pid != self[0] || process->birth != self[1] ||
            string_compare(field_string(fields, "host"), process->host) != 0)
            continue;
        process->end_is_known = true;
        process->running = false;
        process->signal = (int)(field_number(fields, "signal") & 0x7f);
        process->exit_status = (int)(field_number(fields, "status") & 0xff);
    }
}

/* Inside an MPI launcher, each rank has a command of its own. */
static void apply_command(struct report *report, const struct fields *fields)
{
    report->command_status = (int)(field_number(fields, "status") & 0xff);
    for (struct process *process = report->processes;
         process < report->processes + report->process_count; process++) {
        if (!concerns(fields, process))
            continue;
        process->was_interrupted |= field_number(fields, "interrupted") != 0;
        if (!field_string(fields, "rank") ||
            field_number(fields, "rank") == (uint64_t)process->rank)
            process->command_status = report->command_status;
    }
}

static void add_unchecked(struct report *report, const char *reason)
{
    reason = report_string(report, reason);
    for (size_t i = 0; i < report->unchecked_count; i++)
        if (report->unchecked[i] == reason)
            return;
    *(const char **)must(array_add(&report->unchecked, &report->unchecked_count, sizeof(char *))) =
        reason;
}

static void apply_hang(struct report *report, const struct fields *fields)
{
    report->hung = true;
    for (size_t i = 0; i < report->process_count; i++)
        report->processes[i].hung |= concerns(fields, &report->processes[i]);
}

/* A process on another node cannot be looked up. It has ended with its job, unless it gave a later
 * sign of life than launchers wait for and clocks differ by. */
static void apply_end_of_job(struct report *report, const struct fields *fields)
{
    uint64_t during[2];

    field_numbers(fields, "during", during, LENGTH(during));
    for (struct process *process = report->processes;
         process < report->processes + report->process_count; process++)
        if (process->running && strcmp(process->host, host_name()) != 0 &&
            concerns(fields, process) && process->started <= during[1] &&
            process->seen < during[1] + 10 * SECOND)
            process->running = false;
}

void outcome_read_log(struct report *report, const char *path, const char *job)
{
    struct lines lines;
    struct fields fields;

    lines_open(&lines, path);
    while (lines_next(&lines, "", NULL, &fields)) {
        if (!is_about_job(report, &fields, job))
            continue;
        if (strcmp(fields.kind, "ended") == 0)
            apply_ending(report, &fields);
        else if (strcmp(fields.kind, "command") == 0)
            apply_command(report, &fields);
        else if (strcmp(fields.kind, "hung") == 0)
            apply_hang(report, &fields);
        else if (strcmp(fields.kind, "over") == 0)
            apply_end_of_job(report, &fields);
        else if (strcmp(fields.kind, "removed") == 0)
            report->removed += field_number(&fields, "records");
        else if (strcmp(fields.kind, "unchecked") == 0 && field_string(&fields, "reason"))
            add_unchecked(report, field_string(&fields, "reason"));
    }
    lines_close(&lines);
}

enum fate process_fate(const struct process *process)
{
    if (signal_is_fault(process->signal) && !(process->state & STATE_HALTED))
        return FATE_CRASHED;
    if (process->running)
        return FATE_RUNNING;
    /* A pool's workers leave through _exit, or are terminated in the middle of their work. */
    if (process->is_worker)
        return FATE_WELL;
    if (process->state & STATE_FINISHED)
        return process->state & STATE_FAILED ? FATE_FAILED : FATE_WELL;
    if (process->end_is_known && !process->signal && !process_is_in_call(process))
        return process->exit_status ? FATE_FAILED : FATE_WELL;
    return FATE_DIED;
}

struct outcome report_outcome(const struct report *report)
{
    struct outcome outcome = {.unreadable = report->refusal_count};

    for (const struct process *process = report->processes;
         process < report->processes + report->process_count; process++) {
        enum fate fate = process_fate(process);
        outcome.processes[fate]++;
        outcome.cut_off +=
            fate == FATE_DIED && (process_is_in_call(process) || process->signal ||
                                  (process->rank != NO_RANK && !(process->state & STATE_LEFT_MPI)));
        outcome.partial += (process->state & STATE_PARTIAL) != 0;
        outcome.lacking += (process->state & STATE_LACKS_FINDING) != 0;
        outcome.unreadable += process_was_read_in_part(process);
    }
    return outcome;
}

bool report_has_gaps(const struct report *report)
{
    struct outcome outcome = report_outcome(report);

    return outcome.unreadable || outcome.lacking || report->removed;
}

bool report_broke_off(const struct report *report)
{
    struct outcome outcome = report_outcome(report);

    return report->hung || outcome.processes[FATE_CRASHED] || outcome.cut_off;
}

static void add_call(struct text *out, const struct process *process)
{
    text_add(out,
             process->api ? call_name_at(process->location, process->api).text : "an HDF5 call");
    if (process->object)
        text_format(out, " on %s", process->object);
    if (process->location) {
        text_add(out, " at ");
        location_brief(out, process->location);
    }
}

static void add_last_call(struct text *out, const struct process *process)
{
    if (!process->api)
        return;
    text_add(out, ", after ");
    add_call(out, process);
}

static void add_mpi_call(struct text *out, const struct process *process)
{
    text_add(out, process->mpi_api);
    if (process->mpi_partners)
        text_format(out, " (%s)", process->mpi_partners);
    if (process->mpi_location) {
        text_add(out, " at ");
        location_brief(out, process->mpi_location);
    }
}

void process_whereabouts(struct text *out, const struct process *process)
{
    const char *verb = process->running                                     ? "now"
                       : process->hung && !signal_is_fault(process->signal) ? "hung"
                                                                            : "died";

    if (process_is_placed_by_mpi(process)) {
        text_format(out, "%s in ", verb);
        add_mpi_call(out, process);
    } else if (process_is_in_call(process) && !(process->state & STATE_FINISHED)) {
        text_format(out, "%s in ", verb);
        add_call(out, process);
    } else if (process->state & STATE_FINISHED) {
        text_add(out, "ran to the end");
    } else if (process->state & STATE_LEFT_MPI) {
        text_format(out, "%s in or %s MPI_Finalize", verb, process->running ? "past" : "after");
    } else if (process->lags && !process->running) {
        text_format(out, "%s outside HDF5 or in a call that was not yet recorded", verb);
        add_last_call(out, process);
    } else {
        text_format(out, "%s outside HDF5", verb);
        add_last_call(out, process);
    }
}
