#include "render/verdict.h"

#include "report/outcome.h"

static void add_count(struct text *out, size_t count, const char *one, const char *several)
{
    if (!count)
        return;
    text_separate(out, ", ");
    text_format(out, "%zu %s", count, count == 1 ? one : several);
}

void render_troubles(struct text *out, const struct report *report)
{
    struct outcome outcome = report_outcome(report);

    if (report->hung)
        text_add(out, "the job hung and was ended");
    add_count(out, outcome.processes[FATE_CRASHED], "process crashed", "processes crashed");
    if (!report->hung)
        add_count(out, outcome.processes[FATE_DIED], "process died", "processes died");
    add_count(out, report->removed, "record was removed", "records were removed");
    add_count(out, outcome.unreadable, "record is unreadable", "records are unreadable");
    add_count(out, outcome.partial, "record is partial", "records are partial");
    add_count(out, report->unchecked_count, "copy of HDF5 was not checked",
              "copies of HDF5 were not checked");
}

static void add_problems(struct text *out, const struct report *report)
{
    size_t counts[SEVERITY_COUNT] = {0};

    for (size_t i = 0; i < report->problem_count; i++)
        counts[report->problems[i]->severity] += report->problems[i]->is_loud;
    add_count(out, counts[SEVERITY_ERROR], "error", "errors");
    add_count(out, counts[SEVERITY_WARNING], "warning", "warnings");
    add_count(out, counts[SEVERITY_ADVICE], "piece of advice", "pieces of advice");
    add_count(out, counts[SEVERITY_NOTE], "failed call", "failed calls");
}

void render_verdict(struct text *out, const struct report *report)
{
    struct outcome outcome = report_outcome(report);
    struct text troubles = {0}, findings = {0};
    size_t running = report->hung ? 0 : outcome.processes[FATE_RUNNING];
    size_t missing = ranks_count(&report->missing_ranks),
           count = report->inspected ? report->inspected_count : report->process_count;

    render_troubles(&troubles, report);
    add_problems(&findings, report);
    if (!troubles.length && !findings.length) {
        add_count(&troubles, outcome.processes[FATE_FAILED], "process exited with an error",
                  "processes exited with an error");
        if (!troubles.length && report->command_status)
            text_format(&troubles, "the command exited with %d", report->command_status);
    }
    if (troubles.length)
        text_format(out, "%s; ", troubles.data);
    text_format(out, "%s in %zu %s%s",
                findings.length   ? findings.data
                : troubles.length ? "no findings"
                : running         ? "no findings so far"
                                  : "no problems found",
                count, report->inspected ? "file" : "process",
                count == 1          ? ""
                : report->inspected ? "s"
                                    : "es");
    if (running)
        text_format(out, ", %zu still running", running);
    if (missing)
        text_format(out, "; %zu more rank%s left no record", missing, plural(missing));
    text_free(&findings);
    text_free(&troubles);
}
