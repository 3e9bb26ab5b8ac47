/* `mpirun h5san run`: the launchers of all ranks agree, through the folder, on who reports.
 *
 * Rank 0's reports once every process has ended. When a command fails, the job is about to be torn
 * down, so whichever launcher notices first reports at once. */
#include "cli/per_rank.h"

#include "base/clock.h"
#include "base/system.h"
#include "cli/child.h"
#include "cli/endings.h"
#include "cli/presence.h"
#include "cli/run_folder.h"
#include "cli/run_report.h"
#include "model/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define WAIT_FOR_LATECOMERS (2 * SECOND)
#define WAIT_AFTER_FAILURE (500 * MILLISECOND)
#define WAIT_FOR_STOPPING (15 * SECOND)
#define WAIT_FOR_REPORT (120 * SECOND)
#define SHORTEST_PAUSE (20 * MILLISECOND)

/* An earlier job of the same name may have left the marker. */
static bool is_stamped(const struct run *run, const struct stat *marker)
{
    return marker->st_size && nanoseconds_of(marker->st_mtim) >= run->started;
}

/* All zero if there is none. */
static struct stat look_at_marker(const struct run *run, const char *kind)
{
    struct stat marker = {0};
    int descriptor = open_marker(run, kind, O_RDONLY);

    if (descriptor >= 0) {
        fstat(descriptor, &marker);
        close(descriptor);
    }
    return marker;
}

/* A marker's size counts its stamps. */
static void stamp(const struct run *run, const char *kind)
{
    int descriptor = open_marker(run, kind, O_WRONLY | O_CREAT | O_APPEND);

    if (descriptor < 0)
        return;
    write_quietly(descriptor, "\n", 1, -1);
    marker_set_time(descriptor, clock_wall());
    close(descriptor);
}

void per_rank_announce_hang(const struct run *run)
{
    if (run->per_rank)
        stamp(run, "hung");
}

bool per_rank_hang_announced(const struct run *run)
{
    /* Without a job's name, the marker could be that of another job in this folder. */
    if (!run->per_rank || !run->hang_timeout || !run->job.length)
        return false;
    struct stat marker = look_at_marker(run, "hung");
    return is_stamped(run, &marker);
}

void per_rank_leave_together(struct run *run)
{
    for (uint64_t start = clock_steady(); !run->child.signalled && others_are_present(run) &&
                                          clock_steady() - start < WAIT_FOR_STOPPING;)
        child_wait(&run->child, 5 * SHORTEST_PAUSE);
}

struct census {
    bool some_running, some_missing;
};

static struct census take_census(const struct run *run)
{
    struct census census = {0};
    struct ranks recorded = {0};
    struct report report;

    run_find_records(run, &report);
    for (size_t i = 0; i < report.process_count; i++) {
        census.some_running |= report.processes[i].running && !report.processes[i].forked;
        ranks_add(&recorded, report.processes[i].rank);
    }
    census.some_missing = ranks_count(&recorded) < (size_t)launcher_size();
    ranks_free(&recorded);
    report_free(&report);
    return census;
}

static void wait_for_the_others(struct run *run, uint64_t (*watch)(struct run *))
{
    uint64_t start = clock_steady();

    while (!run->child.signalled && !run->hung) {
        bool failed = run->child.status, present = !failed && others_are_present(run);
        uint64_t before = clock_steady();
        struct census census = take_census(run);
        uint64_t now = clock_steady();
        if (failed
                ? !(census.some_running || census.some_missing) || now - start >= WAIT_AFTER_FAILURE
                : !present && !census.some_running &&
                      (!census.some_missing || now - start >= WAIT_FOR_LATECOMERS))
            return;
        if (!failed && watch)
            watch(run);
        child_wait(&run->child, larger(SHORTEST_PAUSE, 4 * (now - before)));
    }
}

/* A launcher whose command failed keeps its place until it exits. So it is the one to report, and
 * rank 0's does not offer mpirun a second status to choose from. */
bool run_await_turn(struct run *run, uint64_t (*watch)(struct run *))
{
    presence_show(run);
    if (launcher_rank() != 0 && !run->child.status)
        return false;
    /* The command may have failed only because its peers were ended. */
    if (!run->hung && run->child.status && per_rank_hang_announced(run)) {
        run->hung = run->reported = true;
        per_rank_leave_together(run);
    }
    /* Another launcher may be the one to report, and this one may be killed at any moment. */
    if (run->child.status)
        endings_log(run);
    wait_for_the_others(run, watch);
    return true;
}

/* Staying keeps mpirun from ending the job in the middle of another launcher's report. */
static void await_report(struct run *run, const char *claim)
{
    for (uint64_t start = clock_steady(); clock_steady() - start < WAIT_FOR_REPORT;) {
        struct stat marker = look_at_marker(run, claim);
        if (marker.st_size || !marker.st_nlink)
            return;
        child_wait(&run->child, 5 * SHORTEST_PAUSE);
    }
}

/* The job's nth report is for whoever creates the nth claim, who stamps that once it is printed.
 * Creating a file is exclusive among nodes even where a lock is not. */
static void report_unless_another_has(struct run *run)
{
    char claim[32];

    /* The stamp is about to be replaced. */
    per_rank_earlier_report(run);
    struct stat marker = look_at_marker(run, "reported");
    bool is_taken = is_stamped(run, &marker);
    snprintf(claim, sizeof claim, "claim%lld", (long long)marker.st_size - is_taken);
    int descriptor = is_taken ? -1 : open_marker(run, claim, O_WRONLY | O_CREAT | O_EXCL);
    if (is_taken || (descriptor < 0 && errno == EEXIST)) {
        await_report(run, claim);
        return;
    }
    if (descriptor >= 0)
        close(descriptor);
    stamp(run, "reported");
    run->verdict = run_report(run);
    stamp(run, claim);
}

void run_claim_report(struct run *run)
{
    if (run->reported)
        return;
    run->reported = true;
    if (run->per_rank) {
        endings_log(run);
        report_unless_another_has(run);
        return;
    }
    /* MPICH's mpiexec can return while the ranks that it killed are still dying. */
    if (run->child.status)
        wait_for_the_others(run, NULL);
    endings_log(run);
    run->verdict = run_report(run);
}
