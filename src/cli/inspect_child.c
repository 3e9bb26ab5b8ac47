#include "cli/inspect_child.h"

#include "base/clock.h"
#include "cli/env.h"
#include "report/outcome.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PAUSE = 100,       /* milliseconds between looks at the child */
    TIME_TO_LOAD = 60, /* seconds */
    STALLED = -1       /* in place of a wait status */
};

volatile sig_atomic_t inspect_interrupted;
static bool shows_progress;

/* The walk is made by libh5san, which knows HDF5's functions; see hooks/inspect/. */
static _Noreturn void run_child(const char *library, const char *file, struct inspection *shared)
{
    struct text path = {0};
    int (*start)(void);
    void (*inspect)(const char *, struct inspection *);

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(STDERR_FILENO, STDOUT_FILENO);
    install_path(&path, "lib/h5san/plugin/libh5san.so");
    void *hdf5 = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    void *plugin = hdf5 && address_load(hdf5, "H5open", &start) && start() >= 0
                       ? dlopen(text_string(&path), RTLD_LAZY | RTLD_NOLOAD)
                       : NULL;
    if (plugin && address_load(plugin, "h5san_binding_inspect", &inspect))
        inspect(file, shared);
    _exit(EXIT_SUCCESS);
}

/* Shown on a terminal, once the work has taken a second. */
static void show_progress(const struct report *report, const struct inspected_file *file,
                          const struct walk_tally *tally)
{
    static uint64_t next;
    struct text name = {0};
    uint64_t now = clock_steady();

    next = next ? next : now + SECOND;
    if (now < next || !isatty(STDERR_FILENO))
        return;
    next = now + SECOND / 5;
    shows_progress = true;
    text_visible(&name, path_base(file->name));
    fprintf(stderr, "\rh5san: file %zu of %zu, %.24s: %" PRIu64 " objects, %s read\033[K",
            (size_t)(file - report->inspected) + 1, report->inspected_count, text_string(&name),
            tally->groups + tally->datasets, words_bytes(tally->bytes).text);
    text_free(&name);
}

void inspect_progress_end(void)
{
    if (shows_progress)
        fputs("\r\033[K", stderr);
}

/* Pauses are counted, not timed, so that a command that was suspended sees no stall. */
static int watch(const struct report *report, const struct inspected_file *file,
                 struct inspection *shared, const char *library, uint64_t patience)
{
    int channel[2], status = 0;
    uint64_t ticks = shared->ticks, still = 0;
    bool has_stalled = false;
    pid_t child = pipe2(channel, O_CLOEXEC) == 0 ? fork() : -1;

    if (child < 0)
        must(NULL);
    if (child == 0)
        run_child(library, file->name, shared);
    close(channel[1]);
    while (!has_stalled && !inspect_interrupted &&
           poll(&(struct pollfd){channel[0], POLLIN}, 1, PAUSE) <= 0) {
        uint64_t seconds = shared->has_started ? shared->allowance : TIME_TO_LOAD;
        still = shared->ticks == ticks ? still + PAUSE * MILLISECOND : 0;
        ticks = shared->ticks;
        has_stalled = still >= saturating_sum(patience, saturating_product(seconds, SECOND));
        show_progress(report, file, &shared->tally);
    }
    show_progress(report, file, &shared->tally);
    if (has_stalled || inspect_interrupted)
        kill(child, SIGKILL);
    close(channel[0]);
    waitpid(child, &status, 0);
    return has_stalled ? STALLED : status;
}

/* A child that crashes may have written anything into `shared`. */
static void report_ending(struct report *report, const char *file, struct inspection *shared,
                          int status, uint64_t patience)
{
    struct findings list = {0};
    struct text how = {0};
    unsigned ndims = shared->place.piece ? (unsigned)smaller(shared->ndims, MAX_DIMS) : 0;

    shared->action[sizeof shared->action - 1] = shared->object[sizeof shared->object - 1] = '\0';
    if (status == STALLED) {
        text_format(&how, "stood still for %s", words_duration(patience).text);
    } else if (WIFSIGNALED(status)) {
        text_add(&how, signal_is_fault(WTERMSIG(status)) ? "crashed with " : "was killed by ");
        signal_format(&how, WTERMSIG(status));
    } else {
        text_format(&how, "exited with %d", WEXITSTATUS(status));
    }
    text_format(&how, " while %s ", shared->action);
    if (ndims)
        text_format(&how, "elements %s..%s of ", words_point(ndims, shared->piece.low).text,
                    words_point(ndims, shared->piece.high).text);
    struct finding *finding = finding_add(
        &list, CHECK_FILE_DAMAGED, status == STALLED ? "stalls" : "crashes", "HDF5 %s%s%s%s",
        text_string(&how), shared->object, shared->object[0] ? " in " : "", file);
    finding_note(finding, "damage is the usual cause; %s",
                 status == STALLED ? "if the storage is only slow, raise --hang-timeout"
                                   : "a faulty filter or a lack of memory would look the same");
    finding_about(finding, file, shared->object[0] ? shared->object : NULL);
    finding_numbers(finding, "low", shared->piece.low, ndims);
    finding_numbers(finding, "high", shared->piece.high, ndims);
    report_add(report, finding, &(struct ranks){0});
    text_free(&how);
}

static bool is_later(struct walk_place a, struct walk_place b)
{
    return a.step != b.step ? a.step > b.step : b.piece && (!a.piece || a.piece > b.piece);
}

bool inspect_in_child(struct report *report, struct inspected_file *file, const char *library,
                      uint64_t patience)
{
    struct inspection *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct walk_place last = {0};
    uint64_t shorter = smaller(patience, larger(patience / 10, SECOND));

    must(shared == MAP_FAILED ? NULL : shared);
    for (size_t crashes = 0; crashes < MOST_CRASHES; crashes++) {
        shared->crashes = crashes;
        shared->place = (struct walk_place){0};
        int status = watch(report, file, shared, library, patience);
        if (shared->has_finished || !shared->has_started || inspect_interrupted)
            break;
        report_ending(report, file->name, shared, status, patience);
        shared->tally.faults++;
        /* One damaged heap stalls HDF5 on every object that uses it. */
        patience = status == STALLED ? shorter : patience;
        /* A crash that comes and goes leaves no place to go on from. */
        if (!is_later(shared->place, last))
            break;
        last = shared->fatal[crashes] = shared->place;
    }
    bool has_started = shared->has_started;
    *file = (struct inspected_file){file->name, shared->tally, shared->has_opened,
                                    shared->has_finished};
    munmap(shared, sizeof *shared);
    return has_started;
}
