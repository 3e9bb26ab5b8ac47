#include "runtime/session.h"

#include "base/system.h"
#include "checks/conversion/values.h"
#include "checks/parallel/watchdog.h"
#include "h5san.h"
#include "hdf5/guard.h"
#include "hdf5/plugin_folders.h"
#include "model/launcher.h"
#include "process/console.h"
#include "process/mpi.h"
#include "process/traceback.h"
#include "runtime/datasets.h"
#include "runtime/diagnose.h"
#include "runtime/settings.h"
#include "runtime/sink.h"

#include <errno.h>
#include <stdio.h>
#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#endif

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_locked;
/* The thread that is inside. A plugin's thread-local variables cost a call into the loader. */
static _Atomic pthread_t holder;

static struct {
    bool configured, watching_close, wants_record, forked, closing, locked_for_fork;
    bool is_launched, rank_known;
    int exit_status, rank;
} session;

/* No thread that takes the lock is started while it is held, so a lone thread can skip it. */
static bool is_alone(void)
{
#if __GLIBC_PREREQ(2, 32)
    return __libc_single_threaded;
#else
    return false;
#endif
}

bool session_enter(void)
{
    pthread_t self = pthread_self();

    if (pthread_equal(atomic_load_explicit(&holder, memory_order_relaxed), self))
        return false;
    if (!is_alone()) {
        pthread_mutex_lock(&lock);
        is_locked = true;
    }
    atomic_store_explicit(&holder, self, memory_order_relaxed);
    return true;
}

void session_leave(void)
{
    atomic_store_explicit(&holder, 0, memory_order_relaxed);
    if (!is_locked)
        return;
    is_locked = false;
    pthread_mutex_unlock(&lock);
}

static void before_fork(void)
{
    bool locked = session_enter();

    session.locked_for_fork = locked;
}

static void after_fork(void)
{
    if (session.locked_for_fork)
        session_leave();
}

static void after_fork_in_child(void)
{
    int saved = errno;

    record_disown();
    watchdog_disown();
    first_generation = record_generation;
    session.forked = session.wants_record = true;
    if (session.locked_for_fork)
        sink_disown();
    after_fork();
    errno = saved;
}

static void note_exit_status(int status, void *unused)
{
    (void)unused;
    session.exit_status = status;
}

/* Runs after the exit handlers, among which is HDF5's shutdown. */
__attribute__((destructor)) static void finish(void)
{
    bool locked = session_enter();

    if (session.configured) {
        sink_finish(session.exit_status);
        record_finish(session.exit_status);
    }
    if (locked)
        session_leave();
}

static void before_hdf5_closes(void *unused)
{
    bool locked = session_enter();

    (void)unused;
    if (locked)
        diagnose_shutdown();
    session.closing = true;
    session.watching_close = false;
    context_forget();
    values_forget();
    if (locked)
        session_leave();
}

COLD static void configure(const char *string)
{
    if (!session.configured) {
        options_default(&settings);
        pthread_atfork(before_fork, after_fork, after_fork_in_child);
        on_exit(note_exit_status, NULL);
    }
    session.configured = session.wants_record = true;
    settings_apply(string);
}

const struct file_options *session_configure(const char *string)
{
    configure(string);
    session_start(false);
    return file_options_for(string);
}

COLD static void open_record(void)
{
    char hdf5[OPTION_TEXT_SIZE];

    snprintf(hdf5, sizeof hdf5, "%u.%u.%u %s", h5.major, h5.minor, h5.release, library_path());
    record_open(&settings, &(struct record_origin){hdf5, session.forked, console_say});
    sink_record_settings();
    traceback_watch();
    session.wants_record = false;
    session.rank_known = session.forked;
    session.is_launched = launcher_rank() != NO_RANK;
}

COLD static void watch_close(void)
{
    struct guard guard;

    guard_enter(&guard);
    h5.atclose(before_hdf5_closes, NULL);
    if (session_is_selected())
        plugin_folders_settle();
    guard_leave(&guard);
    session.watching_close = true;
}

static void on_mpi_finalize(void)
{
    bool locked = session_enter();

    record_mark(STATE_LEFT_MPI, 0);
    record_heartbeat();
    if (locked)
        session_leave();
}

ASIDE static void learn_rank(void)
{
    int size;

    session.rank_known = mpi_world(&session.rank, &size);
    if (!session.rank_known)
        return;
    record_status(STATUS_RANK, (uint64_t)session.rank + 1);
    record_status(STATUS_SIZE, (uint64_t)size);
    if (record_is_open() && size > 1)
        mpi_at_finalize(on_mpi_finalize);
}

void session_start(bool is_transfer)
{
    if (!session.configured)
        configure(NULL);
    if (session.closing)
        return;
    if (session.wants_record)
        open_record();
    if (!session.watching_close)
        watch_close();
    /* MPI may start at any time. Without a launcher that is rare, so transfers do not ask. */
    if (!session.rank_known && h5.F_mpi_get_comm && RARELY(!is_transfer || session.is_launched))
        learn_rank();
}

int session_rank(void)
{
    return session.rank;
}

bool session_is_selected(void)
{
    const char *selection = getenv("HDF5_VOL_CONNECTOR");
    char beneath[32];

    snprintf(beneath, sizeof beneath, "under_vol=%d", H5SAN_VALUE);
    return selection && (string_starts(selection + strspn(selection, " \t"), H5SAN_NAME) ||
                         strstr(selection, beneath));
}

bool session_is_closing(void)
{
    return session.closing;
}

void session_attach(void)
{
    session.closing = false;
    if (session_is_selected())
        session_start(false);
}

void session_detach(void)
{
    if (!session.closing)
        return;
    objects_forget();
    datasets_doubt();
}
