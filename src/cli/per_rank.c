/* `mpirun h5san run`: the launchers of all ranks agree, through the folder, on who reports.
 *
 * Rank 0's reports once every process has ended. When a command fails, the job is about to be torn
 * down, so whichever launcher notices first reports at once. */
#include "cli/per_rank.h"

#include "base/clock.h"
#include "base/system.h"
#include "cli/child.h"
#include "cli/endings.h"
#include "cli/run_folder.h"
#include "cli/run_report.h"
#include "model/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define WAIT_FOR_LATECOMERS (2 * SECOND)
#define WAIT_AFTER_FAILURE (500 * MILLISECOND)
#define WAIT_FOR_STOPPING (15 * SECOND)
#define SHORTEST_PAUSE (20 * MILLISECOND)

/* Launchers at work hold a shared lock on this file, which no way of dying leaves behind. */
static int presence = -1;

/* An earlier job of the same name may have left the marker. */
static bool is_stamped(const struct run *run, int descriptor)
{
    struct stat marker;

    return fstat(descriptor, &marker) == 0 && marker.st_size &&
           nanoseconds_of(marker.st_mtim) >= run->started;
}

static void stamp(int descriptor)
{
    struct timespec now = timespec_of(clock_wall());

    write_quietly(descriptor, "\n", 1, -1);
    futimens(descriptor, (struct timespec[]){now, now});
}

/* Only a rank's first launcher takes the lock, and sets the rank's byte to say so. A script's next
 * command may be waiting in MPI_Init for rank 0, which therefore must not wait for it. */
void per_rank_join(const struct run *run)
{
    char joined = 0;

    if (!run->per_rank || !run->job.length || presence >= 0)
        return;
    presence = open_marker(run, "running", O_RDWR | O_CREAT);
    if (pread(presence, &joined, 1, launcher_rank()) >= 0 && !joined &&
        write_quietly(presence, "+", 1, launcher_rank()) == 0)
        flock(presence, LOCK_SH);
}

/* Also gives up this launcher's own place. False on a file system without locks. */
static bool others_are_present(void)
{
    bool present = flock(presence, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;

    flock(presence, LOCK_UN);
    return present;
}

void per_rank_announce_hang(const struct run *run)
{
    int descriptor = run->per_rank ? open_marker(run, "hung", O_WRONLY | O_CREAT | O_APPEND) : -1;

    if (descriptor < 0)
        return;
    stamp(descriptor);
    close(descriptor);
}

bool per_rank_hang_announced(const struct run *run)
{
    /* Without a job's name, the marker could be that of another job in this folder. */
    int descriptor = run->per_rank && run->hang_timeout && run->job.length
                         ? open_marker(run, "hung", O_RDONLY)
                         : -1;

    if (descriptor < 0)
        return false;
    bool announced = is_stamped(run, descriptor);
    close(descriptor);
    return announced;
}

void per_rank_leave_together(struct run *run)
{
    for (uint64_t start = clock_steady(); !run->child.signalled && others_are_present() &&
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
        bool failed = run->child.status, present = !failed && others_are_present();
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
    per_rank_join(run);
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

static void report_unless_another_has(struct run *run)
{
    /* The stamp is about to be replaced. */
    per_rank_earlier_report(run);
    int descriptor = open_marker(run, "reported", O_WRONLY | O_CREAT | O_APPEND);

    /* Holding the others here keeps mpirun from ending the job in the middle of the report. */
    flock(descriptor, LOCK_EX);
    if (!is_stamped(run, descriptor)) {
        stamp(descriptor);
        run->verdict = run_report(run);
    }
    if (descriptor >= 0)
        close(descriptor);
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
