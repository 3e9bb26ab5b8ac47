#include "runtime/session.h"

#include "base/system.h"
#include "h5san.h"
#include "hdf5/facts_private.h"
#include "hdf5/guard.h"
#include "hdf5/plugin_folders.h"
#include "model/launcher.h"
#include "process/console.h"
#include "process/heap.h"
#include "process/lock.h"
#include "process/mpi.h"
#include "process/python.h"
#include "process/siblings.h"
#include "process/traceback.h"
#include "runtime/datasets.h"
#include "runtime/last_failures.h"
#include "runtime/listener.h"
#include "runtime/put_off.h"
#include "runtime/settings.h"
#include "runtime/sink.h"

#include <errno.h>
#include <stdio.h>

#define PUBLIC_LIMITS                                                                              \
    "H5S_PLIST selections, unlimited virtual datasets and opens that hang are not checked, and "   \
    "an open object keeps its first name"

static struct {
    bool configured, watching_close, wants_record, forked, closing, locked_for_fork;
    bool is_launched, rank_known, is_detached;
    int exit_status, rank;
} session;

bool session_enter(void)
{
    return lock_take();
}

void session_leave(void)
{
    guard_lower();
    facts_expire();
    lock_release();
}

bool is_intercepting;

/* Frees the text. Under `h5san run`, the report says it for all processes. */
static void say_limits(struct text *limits, bool *has_said)
{
    line_string(record_line("limited"), "reason", text_string(limits));
    if ((!record_commit_urgent(1) || settings.print) && !*has_said && launcher_rank() <= 0)
        console_say("%s", text_string(limits));
    *has_said = true;
    text_free(limits);
}

void session_name_limits(void)
{
    static uint32_t recorded;
    static bool has_said;
    struct text limits = {0};

    if (uses_internals || recorded == record_generation)
        return;
    recorded = record_generation;
    text_format(&limits, "%s, so only HDF5's public interface is used: " PUBLIC_LIMITS,
                text_string(&why_public));
    say_limits(&limits, &has_said);
}

void session_say_unintercepted(int error)
{
    static bool has_said;
    struct text limits = {0};

    if (has_said)
        return;
    text_format(&limits,
                "public calls cannot be intercepted (%s), so bad ids, calls that fail above the "
                "connector and waits in MPI are not seen",
                strerror(error));
    say_limits(&limits, &has_said);
}

static void name_unknown_python(void)
{
    static bool has_said;
    const char *version = python_unknown_version();
    struct text limits = {0};

    if (!version)
        return;
    text_format(&limits,
                "script lines are missing: h5san cannot read the frames of this build of Python "
                "%.*s, so places are in compiled code",
                (int)strcspn(version, " "), version);
    say_limits(&limits, &has_said);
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
    checks_forked();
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
        struct findings found = {0};
        checks_finish(&found);
        sink_take(&found, NULL);
        sink_finish(session.exit_status);
        record_finish(session.exit_status);
    }
    if (locked)
        session_leave();
}

static void before_hdf5_closes(void *unused)
{
    bool locked = session_enter();

    struct findings found = {0};

    (void)unused;
    if (locked) {
        put_off_conclude();
        checks_shutdown(&found);
        sink_take(&found, NULL);
    }
    session.closing = true;
    session.watching_close = false;
    context_forget();
    if (locked)
        session_leave();
}

COLD static void configure(const char *string)
{
    if (!session.configured) {
        options_default(&settings);
        pthread_atfork(before_fork, after_fork, after_fork_in_child);
        on_exit(note_exit_status, NULL);
        last_failures_begin();
    }
    session.configured = session.wants_record = true;
    settings_apply(string);
    facts_choose(settings.internals);
    heap_connect(check_is_on(CHECK_UNINITIALISED_WRITE));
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

    snprintf(hdf5, sizeof hdf5, "%u.%u.%u %s", binding.major, binding.minor, binding.release,
             host.module.path);
    record_open(&settings, &(struct record_origin){hdf5, siblings_image(), session.forked,
                                                   mpi_is_known(), console_say});
    sink_record_settings();
    listener_tell_record();
    name_unknown_python();
    traceback_watch();
    session.wants_record = false;
    session.rank_known = session.forked;
    session.is_launched = launcher_rank() != NO_RANK;
}

COLD static void watch_close(void)
{
    facts_forget();
    h5()->atclose(before_hdf5_closes, NULL);
    if (session_is_selected())
        plugin_folders_settle();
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

void session_start(bool is_routine)
{
    if (!session.configured)
        configure(NULL);
    if (session.closing)
        return;
    if (session.wants_record)
        open_record();
    if (!session.watching_close) {
        watch_close();
        site_on_new_code();
    }
    /* MPI may start at any time. Without a launcher that is rare, so routine calls do not ask. */
    if (!session.rank_known && binding.Pget_dxpl_mpio && RARELY(!is_routine || session.is_launched))
        learn_rank();
}

bool session_knows_rank(void)
{
    if (RARELY(!session.rank_known))
        learn_rank();
    return session.rank_known;
}

int session_rank(void)
{
    return session.rank;
}

static bool variable_selects(void)
{
    const char *selection = getenv("HDF5_VOL_CONNECTOR");
    char beneath[32];

    snprintf(beneath, sizeof beneath, "under_vol=%d", H5SAN_VALUE);
    return selection && (string_starts(selection + strspn(selection, " \t"), H5SAN_NAME) ||
                         strstr(selection, beneath));
}

static bool started_too_early(const struct module *hdf5)
{
    for (size_t i = 0; i < LENGTH(siblings->unselected) && siblings->unselected[i]; i++)
        if (module_contains(hdf5, siblings->unselected[i]))
            return true;
    return false;
}

bool session_is_selected(void)
{
    return variable_selects() && !started_too_early(&host.module);
}

bool is_selected_in(const void *address)
{
    struct module hdf5;

    return variable_selects() && !(module_at(address, &hdf5) && started_too_early(&hdf5));
}

bool session_is_closing(void)
{
    return session.closing;
}

bool session_is_shutting_down(void)
{
    return session.closing && !session.is_detached;
}

void session_attach(void)
{
    session.closing = session.is_detached = false;
    if (session_is_selected())
        session_start(false);
}

void session_detach(void)
{
    if (!session.closing)
        return;
    session.is_detached = true;
    objects_forget();
    datasets_doubt();
}
