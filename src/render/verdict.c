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

static void add_findings(struct text *out, const struct report *report)
{
    size_t failures = 0;

    for (size_t i = 0; i < report->finding_count; i++)
        failures += report->sorted_findings[i]->is_loud &&
                    report->sorted_findings[i]->finding->severity == SEVERITY_NOTE;
    add_count(out, report_count(report, SEVERITY_ERROR, false), "error", "errors");
    add_count(out, report_count(report, SEVERITY_WARNING, false), "warning", "warnings");
    add_count(out, report_count(report, SEVERITY_ADVICE, false), "piece of advice",
              "pieces of advice");
    add_count(out, failures, "failed call", "failed calls");
}

void render_verdict(struct text *out, const struct report *report)
{
    struct outcome outcome = report_outcome(report);
    struct text troubles = {0}, findings = {0};
    size_t running = report->hung ? 0 : outcome.processes[FATE_RUNNING];
    size_t missing = ranks_count(&report->missing_ranks), count = report->process_count;

    render_troubles(&troubles, report);
    add_findings(&findings, report);
    if (!troubles.length && !findings.length) {
        add_count(&troubles, outcome.processes[FATE_FAILED], "process exited with an error",
                  "processes exited with an error");
        if (!troubles.length && report->command_status)
            text_format(&troubles, "the command exited with %d", report->command_status);
    }
    if (troubles.length)
        text_format(out, "%s; ", troubles.data);
    text_format(out, "%s in %zu process%s",
                findings.length   ? findings.data
                : troubles.length ? "no findings"
                : running         ? "no findings so far"
                                  : "no problems found",
                count, count == 1 ? "" : "es");
    if (running)
        text_format(out, ", %zu still running", running);
    if (missing)
        text_format(out, "; %zu more rank%s left no record", missing, plural(missing));
    text_free(&findings);
    text_free(&troubles);
}
