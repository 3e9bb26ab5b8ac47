/* crashed-in-call: a process crashed inside an HDF5 call.
 *
 * The usual cause is a buffer that is too small, freed or read-only; a callback, a filter or
 * another thread can be at fault too. Files that were open for writing may be left damaged. A
 * process is named only if `h5san run` learnt its own fault signal, because a launcher kills the
 * other ranks wherever they are. Otherwise the finding lists those that may have been first, and is
 * a warning if some of them were outside HDF5.
 *
 * Wrong:
 *     double *values = NULL;
 *     H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values + 64);
 * Right:
 *     double *values = malloc(H5Sget_simple_extent_npoints(space) * sizeof *values);
 *     H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
 */
#include "report/check.h"
#include "report/outcome.h"
#include "report/rank_groups.h"

enum {
    SHELL_SIGNAL_BASE = 128, /* a shell or mpirun exits with this plus its child's signal */
    HIGHEST_SIGNAL = 64
};

/* The processes of one MPI launch, or one process on its own. */
struct launch {
    const struct process *first, *end;
};

static void submit(struct report *report, struct finding *finding, const struct process *process,
                   const struct ranks *ranks)
{
    if (process) {
        finding_about(finding, process->file, process->object);
        finding_locate(finding, process->location);
        if (process->signal)
            finding_number(finding, "signal", (uint64_t)process->signal);
    }
    finding_fix(finding, process && process->object ? FIX_CHECK_BUFFER : FIX_USE_DEBUGGER);
    report_raised_by(report_add(report, finding, ranks), process);
}

static void add_call(struct text *out, const struct process *process)
{
    text_format(out, "inside %s",
                process->api ? call_name_at(process->location, process->api).text : "an HDF5 call");
    if (process->object)
        text_format(out, " on %s", process->object);
}

static void blame(struct report *report, const struct process *process)
{
    struct findings list = {0};
    struct ranks ranks = {0};
    struct text how = {0};

    signal_format(&how, process->signal);
    text_add(&how, " ");
    add_call(&how, process);
    ranks_add(&ranks, process->rank);
    submit(report,
           finding_add(&list, CHECK_CRASHED_IN_CALL, "crashed", "the process crashed with %s",
                       text_string(&how)),
           process, &ranks);
    ranks_free(&ranks);
    text_free(&how);
}

static int signal_of_command(const struct process *process)
{
    int number = process->command_status - SHELL_SIGNAL_BASE;

    return number > 0 && number <= HIGHEST_SIGNAL ? number : 0;
}

/* Whether something other than an unseen crash accounts for the launch's deaths. */
static bool is_explained(const struct report *report, struct launch launch, bool hints_at_fault)
{
    for (const struct process *process = launch.first; process < launch.end; process++) {
        enum fate fate = process_fate(process);
        if (fate == FATE_CRASHED ||
            (!hints_at_fault &&
             (fate == FATE_FAILED || (fate == FATE_DIED && process->end_is_known) ||
              process->was_interrupted || signal_of_command(process))))
            return true;
    }
    return !hints_at_fault && (report->hung || report->ranks_diverged);
}

static bool is_suspect(const struct process *process, int fault)
{
    return process_fate(process) == FATE_DIED && !process->end_is_known &&
           (!fault || signal_of_command(process) == fault);
}

static void note_evidence(struct finding *finding, int fault)
{
    struct text name = {0};

    signal_format(&name, fault);
    if (fault)
        finding_note(finding, "the command exited with %d, which stands for %s",
                     SHELL_SIGNAL_BASE + fault, text_string(&name));
    else
        finding_note(finding, "no signal is on record, so a kill from outside would look the same");
    text_free(&name);
}

static void list_suspects(struct report *report, struct launch launch, int fault)
{
    const struct process *example = NULL;
    struct findings list = {0};
    struct entry *places = NULL;
    struct ranks ranks = {0};
    struct text words = {0};
    size_t count = 0, in_call = 0;
    bool one_place = true;

    for (const struct process *process = launch.first; process < launch.end; process++) {
        if (!is_suspect(process, fault))
            continue;
        count++;
        ranks_add(&ranks, process->rank);
        text_clear(&words);
        process_whereabouts(&words, process);
        rank_groups_add(&places, process->rank, 0, text_string(&words));
        if (!process_is_in_call(process))
            continue;
        example = in_call++ ? example : process;
        one_place &= process->location == example->location && process->object == example->object;
    }
    text_clear(&words);
    text_add(&words, count == 1         ? "the process died "
                     : in_call == count ? "one of these ranks died first, "
                                        : "one of these ranks died first, perhaps ");
    add_call(&words, example && one_place ? example : &(struct process){0});
    struct finding *finding =
        example ? must(finding_add(&list, CHECK_CRASHED_IN_CALL, "died", "%s", text_string(&words)))
                : NULL;
    rank_groups_note(&places, finding, count > 1 ? RANK_GROUPS_SHOWN : 0);
    note_evidence(finding, fault);
    if (in_call < count)
        finding_rate(finding, SEVERITY_WARNING);
    if (finding)
        submit(report, finding, one_place ? example : NULL, &ranks);
    ranks_free(&ranks);
    text_free(&words);
}

static void examine(struct report *report, struct launch launch)
{
    int fault = 0;

    for (const struct process *process = launch.first; process < launch.end; process++) {
        if (process_fate(process) == FATE_CRASHED && process_died(process) &&
            process_is_in_call(process))
            blame(report, process);
        if (signal_is_fault(signal_of_command(process)))
            fault = signal_of_command(process);
    }
    if (!is_explained(report, launch, fault != 0))
        list_suspects(report, launch, fault);
}

static void check_crashed_in_call(struct report *report)
{
    const struct process *end = report->processes + report->process_count;

    for (struct launch launch = {report->processes, NULL}; launch.first < end;
         launch.first = launch.end) {
        launch.end = launch.first + 1;
        while (launch.first->rank != NO_RANK && launch.end < end &&
               launch.end->launch == launch.first->launch)
            launch.end++;
        examine(report, launch);
    }
}

const struct report_checker crashed_in_call_checker = {.check = check_crashed_in_call};
