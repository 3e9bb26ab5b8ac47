#include "render/processes.h"

#include "report/outcome.h"
#include "symbol/libdw.h"

#include <inttypes.h>

enum {
    LINES_SHOWN = 6
};

/* Processes of which the same is said. */
struct group {
    struct entry entry;
    char *what;
    struct ranks ranks;
    const struct process *first;
    size_t count;
    bool spans_hosts;
};

static void add_ending(struct text *what, const struct process *process)
{
    if (process->signal) {
        text_add(what, signal_is_fault(process->signal) ? "; crashed with " : "; killed by ");
        signal_format(what, process->signal);
    } else if (process->end_is_known) {
        text_format(what, "; exit status %d", process->exit_status);
    }
}

static void describe(struct text *what, const struct process *process)
{
    enum fate fate = process_fate(process);

    if (process->state & STATE_HALTED) {
        text_add(what, "stopped at the first error, as halt_on_error asks");
    } else if (fate == FATE_RUNNING || fate == FATE_CRASHED ||
               (process_died(process) && (fate != FATE_WELL || process_is_in_call(process)))) {
        process_whereabouts(what, process);
        add_ending(what, process);
    }
    if (process->state & STATE_PARTIAL) {
        text_separate(what, "; ");
        text_add(what, "the record is partial, for the reason printed while it ran");
    }
    if (process_was_read_in_part(process)) {
        text_separate(what, "; ");
        text_format(what, "%s was read only in part: %s", process->path,
                    process->problem ? process->problem : "it is cut short");
    }
}

static void add_line(struct text *out, const struct text *line)
{
    text_visible(out, text_string(line));
    text_add(out, "\n");
}

static void add_group(struct text *out, const struct group *group, bool names_host)
{
    struct text line = {0};

    if (group->ranks.run_count)
        ranks_format(&line, &group->ranks);
    else if (group->count == 1)
        text_format(&line, "process %" PRIu64 " (%s)", group->first->pid, group->first->command);
    else
        text_format(&line, "%zu processes", group->count);
    if (names_host && !group->spans_hosts)
        text_format(&line, " on %s", group->first->host);
    text_format(&line, ": %s", group->what);
    add_line(out, &line);
    text_free(&line);
}

static void free_group(void *entry)
{
    struct group *group = entry;

    free(group->what);
    ranks_free(&group->ranks);
}

static void add_groups(struct text *out, const struct report *report)
{
    struct entry *groups = NULL;
    size_t shown = 0;
    bool spans_hosts = false;

    for (size_t i = 0; i < report->process_count; i++) {
        const struct process *process = &report->processes[i];
        struct text what = {0};
        spans_hosts |= strcmp(process->host, report->processes[0].host) != 0;
        describe(&what, process);
        if (what.length) {
            struct group *group = must(table_get(
                &groups, hash_string(process->rank == NO_RANK, what.data), sizeof *group));
            if (!group->count++) {
                group->what = must(text_take(&what));
                group->first = process;
            }
            group->spans_hosts |= strcmp(process->host, group->first->host) != 0;
            ranks_add(&group->ranks, process->rank);
        }
        text_free(&what);
    }
    for (const struct group *group = (void *)groups; group && shown++ < LINES_SHOWN;
         group = table_next(group))
        add_group(out, group, spans_hosts);
    if (table_count(groups) > LINES_SHOWN)
        text_format(out, "and %zu more such groups; --format json lists every process\n",
                    table_count(groups) - LINES_SHOWN);
    table_free(&groups, free_group);
}

static void add_other_jobs(struct text *out, const struct report *report)
{
    struct text line = {0};
    size_t shown = 0;

    text_format(&line,
                "this folder holds %zu other job%s, not shown; choose with --job all or --job",
                report->job_count - 1, plural(report->job_count - 1));
    for (size_t i = 0; i < report->job_count && shown < 3; i++)
        if (report->jobs[i].key != report->processes[0].job_key)
            text_format(&line, "%s %s (%s)", shown++ ? "," : "", report->jobs[i].name,
                        report->jobs[i].command);
    add_line(out, &line);
    text_free(&line);
}

static void add_unjudged_buffers(struct text *out, const struct report *report)
{
    const char *module = report->buffers_without_variables;

    if (!module && !report->buffers_without_preload)
        return;
    text_add(out, "buffers not judged: ");
    if (module) {
        text_add(out, "stack variables and types in ");
        text_visible(out, module);
        text_format(out, " (no %s)%s", libdw_is_missing() ? "libdw" : "-g",
                    report->buffers_without_preload ? ", and " : "");
    }
    if (report->buffers_without_preload)
        text_add(out, "heap blocks (no preload; use h5san run)");
    text_add(out, "\n");
}

void render_processes(struct text *out, const struct report *report)
{
    struct text part = {0};

    if (!report->inspected)
        add_groups(&part, report);
    if (report->missing_ranks.run_count) {
        ranks_format(&part, &report->missing_ranks);
        text_add(&part, ": left no record (never started HDF5, did not get h5san's variables, or "
                        "cannot\n  see this folder)\n");
    }
    for (size_t i = 0; i < report->refusal_count && i < LINES_SHOWN; i++) {
        text_visible(&part, report->refusals[i]);
        text_add(&part, "\n");
    }
    if (report->refusal_count > LINES_SHOWN)
        text_format(&part, "and %zu more unreadable files\n", report->refusal_count - LINES_SHOWN);
    for (size_t i = 0; i < report->limit_count; i++) {
        text_visible(&part, report->limits[i]);
        text_add(&part, "\n");
    }
    add_unjudged_buffers(&part, report);
    if (report->has_other_jobs)
        add_other_jobs(&part, report);
    if (part.length)
        text_format(out, "\n%s", part.data);
    text_free(&part);
}

void render_unchecked(struct text *out, const struct report *report)
{
    for (size_t i = 0; i < report->unchecked_count && i < LINES_SHOWN; i++) {
        text_add(out, i ? "not checked: " : "\nnot checked: ");
        text_visible(out, report->unchecked[i]);
        text_add(out, "\n");
    }
}
