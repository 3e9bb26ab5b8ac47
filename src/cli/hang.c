#include "cli/hang.h"

#include "cli/per_rank.h"

#include "base/clock.h"
#include "cli/child.h"
#include "cli/endings.h"
#include "cli/presence.h"
#include "cli/run_folder.h"
#include "cli/say.h"
#include "model/launcher.h"
#include "render/problem.h"
#include "render/processes.h"
#include "report/read.h"

#include <unistd.h>

#define DEFAULT_PATIENCE (60 * SECOND)
/* By then every record shows that its wait in MPI has lasted. */
#define SETTLING_TIME (3 * SECOND)
#define SHORTEST_PAUSE (250 * MILLISECOND)

/* Reading only the headers, this changes whenever any process moves. 0 if none is in a collective
 * call or in MPI. */
static uint64_t fingerprint(const struct report *report)
{
    uint64_t hash = 1;
    bool waiting = false;

    for (const struct process *process = report->processes;
         process < report->processes + report->process_count; process++) {
        hash = hash_mix(hash_mix(hash, process->status[STATUS_TICKS]), process->state);
        hash = hash_mix(hash_mix(hash, process->running), process->status[STATUS_MPI_TICKS]);
        waiting |=
            process->running && (process_is_in_mpi(process) ||
                                 (process_is_in_call(process) && process->status[STATUS_STREAM]));
    }
    return waiting ? hash : 0;
}

static void explain(const struct run *run, const struct report *report, uint64_t still)
{
    struct text out = {0};

    for (size_t i = 0; i < report->finding_count; i++)
        if (report->sorted_findings[i]->finding->check == CHECK_COLLECTIVE_MISMATCH)
            render_finding(&out, report, report->sorted_findings[i],
                           options_use_color(run->options.color, STDERR_FILENO));
    say("the ranks have diverged and stood still for %s; --hang-timeout %s",
        words_duration(still / SECOND * SECOND).text,
        run->hang_timeout ? "will end the job if that lasts" : "would end such a job");
    fputs(text_string(&out), stderr);
    text_free(&out);
}

static bool is_news(struct run *run, const struct report_finding *item)
{
    for (size_t i = 0; i < run->errors_told_count; i++)
        if (run->errors_told[i] == item->entry.key)
            return false;
    if (run->errors_told_count == LENGTH(run->errors_told))
        return false;
    run->errors_told[run->errors_told_count++] = item->entry.key;
    return true;
}

/* They may be why it stands still, and a scheduler's kill would leave no report. */
static void tell_of_errors(struct run *run, const struct report *report, uint64_t still)
{
    struct text out = {0};

    for (size_t i = 0; i < report->finding_count; i++) {
        const struct report_finding *item = report->sorted_findings[i];
        if (item->finding->severity == SEVERITY_ERROR &&
            !(report->ranks_diverged && item->finding->check == CHECK_COLLECTIVE_MISMATCH) &&
            is_news(run, item))
            render_finding(&out, report, item,
                           options_use_color(run->options.color, STDERR_FILENO));
    }
    if (out.length)
        say("the job has stood still for %s; errors so far:",
            words_duration(still / SECOND * SECOND).text);
    fputs(text_string(&out), stderr);
    text_free(&out);
}

/* Without a proven cycle, only the user can tell whether the ranks will move again. */
static void tell_of_wait(const struct report *report, uint64_t still)
{
    struct text places = {0};

    render_processes(&places, report);
    say("some ranks have waited in HDF5 or MPI for %s, for others that may only be slow:",
        words_duration(still / SECOND * SECOND).text);
    fputs(text_string(&places) + (places.length > 0), stderr);
    text_free(&places);
}

static uint64_t patience_of(const struct run *run)
{
    return run->hang_timeout ? smaller(run->hang_timeout, DEFAULT_PATIENCE) : DEFAULT_PATIENCE;
}

static uint64_t pause_of(const struct run *run)
{
    return larger(SHORTEST_PAUSE, patience_of(run) / 20);
}

static void end_job(struct run *run)
{
    run->hung = true;
    /* A rank that sees its connection to another node close aborts the job, with MPI's status and
     * messages. So none ends before every launcher has had the time to suspend its own. */
    if (run->per_rank)
        child_suspend(&run->child, pause_of(run) + SECOND);
    child_stop(&run->child);
    if (launcher_rank() <= 0)
        endings_log_end_of_job(run);
    per_rank_leave_together(run);
}

static void judge(struct run *run, struct report *report, uint64_t still)
{
    struct hang_watch *watch = &run->watch;
    bool must_stop = run->hang_timeout && still >= run->hang_timeout;
    bool must_tell = !run->told_of_wait && run->options.stuck_after &&
                     still >= run->options.stuck_after * SECOND;

    if (!watch->examined || must_tell || (!watch->settled && still >= SETTLING_TIME) ||
        (watch->diverged && (must_stop || !watch->explained))) {
        report_read(report);
        watch->diverged = report->ranks_diverged;
        watch->examined = true;
        watch->settled = still >= SETTLING_TIME;
        if (!watch->diverged || !must_stop)
            tell_of_errors(run, report, still);
    }
    if (watch->diverged && must_stop) {
        say("the ranks have diverged and stood still for %s; ending the job",
            words_duration(run->hang_timeout).text);
        run->hung = true;
        run_claim_report(run);
        per_rank_announce_hang(run);
        end_job(run);
    } else if (watch->diverged && !watch->explained) {
        watch->explained = true;
        explain(run, report, still);
    } else if (!watch->diverged && must_tell) {
        tell_of_wait(report, still);
    }
    run->told_of_wait |= must_tell;
}

uint64_t run_watch(struct run *run)
{
    struct hang_watch *watch = &run->watch;
    struct report report;
    uint64_t before = clock_steady(), pause = pause_of(run);

    presence_show(run);
    if (run->hung)
        return pause;
    if (run->per_rank && launcher_rank() != 0) {
        if (per_rank_hang_announced(run)) {
            run->reported = true;
            end_job(run);
        }
        return pause;
    }
    run_find_records(run, &report);
    uint64_t state = fingerprint(&report), now = clock_steady();
    if (!state || state != watch->state)
        *watch = (struct hang_watch){.state = state, .since = now};
    else if (now - watch->since >= patience_of(run))
        judge(run, &report, now - watch->since);
    report_free(&report);
    /* Looking takes at most a fiftieth of a core, however many ranks there are. */
    return larger(pause, 50 * (now - before));
}
