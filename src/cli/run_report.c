#include "cli/run_report.h"

#include "base/system.h"
#include "cli/endings.h"
#include "cli/env.h"
#include "cli/run_folder.h"
#include "cli/say.h"
#include "render/text.h"
#include "report/outcome.h"
#include "report/read.h"

#include <errno.h>
#include <unistd.h>

static void explain_absence(const struct run *run, const struct report *report)
{
    int error = try_writing(report->folder);

    if (endings_removed_records() || error == ENOENT)
        say("there is no report: %s%s removed while the command ran; keep the records elsewhere "
            "with --out",
            report->folder, error == ENOENT ? " was" : "'s records were");
    else if (report->unchecked_count)
        say("the connector loaded, but nothing was checked: %s", report->unchecked[0]);
    else if (report->refusal_count)
        say("there is no report: %s", report->refusals[0]);
    else if (error)
        say("there is no report: records cannot be written in %s: %s", report->folder,
            strerror(error));
    else if (run->child.fatal_signal || run->child.signalled)
        say("the connector never loaded, so nothing was checked: the command may have been ended "
            "before it started HDF5");
    else
        say("the connector never loaded, so nothing was checked: %s",
            plugins_are_off() ? "HDF5_PLUGIN_PRELOAD=:: switches HDF5's plugins off"
                              : "the command did not use a shared HDF5 of 1.14 or later"
                                ", or did not pass h5san's environment on; h5san doctor -- COMMAND "
                                "looks into it");
    run_folder_discard(run);
}

/* Not so under ctest or a script, where the report has to say which command it means. */
static bool names_program(char *const *command, const struct process *process)
{
    for (; *command; command++)
        if (strcmp(path_base(*command), process->command) == 0)
            return true;
    return false;
}

/* Open MPI's mpirun can exit with 0 after it has lost a node. */
static bool lost_a_remote_rank(const struct report *report)
{
    for (const struct process *process = report->processes;
         process < report->processes + report->process_count; process++)
        if (process->rank != NO_RANK && process->follows_mpi &&
            process_fate(process) == FATE_DIED && !(process->state & STATE_LEFT_MPI) &&
            strcmp(process->host, host_name()) != 0)
            return true;
    return false;
}

int run_report(const struct run *run)
{
    struct report report;
    int status = EXIT_USAGE;

    if (run_find_records(run, &report)) {
        /* The log may not have been written, for the same reason that records are gone. */
        report.hung |= run->hung;
        report.removed = larger(report.removed, endings_removed_records());
        report.names_commands = !names_program(run->command, report.processes);
        report_read(&report);
        render_text(&report,
                    &(struct view){stderr, options_use_color(run->options.color, STDERR_FILENO),
                                   false, run->options.max_repeats});
        say("records are in %s", report.folder);
        if (report_count(&report, run->fail_on, true) ||
            (run->fail_on != SEVERITY_COUNT && lost_a_remote_rank(&report)))
            status = EXIT_FINDINGS;
        else if (run->fail_on == SEVERITY_COUNT || !report_has_gaps(&report))
            status = EXIT_SUCCESS;
    } else {
        explain_absence(run, &report);
    }
    report_free(&report);
    return status;
}
