/* `mpirun h5san run`: the launchers of all ranks agree, through the folder, on who reports.
 *
 * Rank 0's reports once every process has ended. When a command fails, the job is about to be torn
 * down, so whichever launcher notices first reports at once. */
#include "cli/run.h"

#include "base/clock.h"
#include "base/system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define WAIT_FOR_LATECOMERS (2 * SECOND)
#define WAIT_AFTER_FAILURE (500 * MILLISECOND)

static void wait_for_the_others(struct run *run)
{
    uint64_t start = clock_steady();

    for (bool waiting = true; waiting && !run->child.signalled && !run->hung;) {
        struct report report;
        size_t running = 0;
        uint64_t before = clock_steady();
        run_find_records(run, &report);
        for (size_t i = 0; i < report.process_count; i++)
            running += report.processes[i].running && !report.processes[i].forked;
        bool some_missing = report.process_count < (size_t)launcher_size();
        uint64_t now = clock_steady();
        report_free(&report);
        if (run->child.status)
            waiting = (running || some_missing) && now - start < WAIT_AFTER_FAILURE;
        else
            waiting = running || (some_missing && now - start < WAIT_FOR_LATECOMERS);
        if (waiting && !run->child.status)
            run_watch(run);
        if (waiting)
            child_wait(&run->child, larger(20 * MILLISECOND, 4 * (now - before)));
    }
}

bool run_await_turn(struct run *run)
{
    if (launcher_rank() != 0 && !run->child.status)
        return false;
    wait_for_the_others(run);
    return true;
}

static void report_unless_another_has(struct run *run)
{
    struct text path = {0};
    struct stat marker;

    text_format(&path, "%s/.reported-%s", text_string(&run->folder),
                path_base(text_string(&run->job)));
    int descriptor =
        open(text_string(&path), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    text_free(&path);
    /* Holding the others here keeps mpirun from ending the job in the middle of the report. */
    flock(descriptor, LOCK_EX);
    if (fstat(descriptor, &marker) != 0 || !marker.st_size ||
        nanoseconds_of(marker.st_mtim) < run->started) {
        struct timespec now = timespec_of(clock_wall());
        write_quietly(descriptor, "\n", 1, -1);
        futimens(descriptor, (struct timespec[]){now, now});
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
    if (run->inside_launcher)
        report_unless_another_has(run);
    else
        run->verdict = run_report(run);
}
