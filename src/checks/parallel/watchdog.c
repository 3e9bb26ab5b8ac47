/* A thread that exists only while a file is shared between ranks, or a record that is not mapped
 * has MPI calls to show. Once a second it makes the record visible to other nodes, and it says
 * where this rank is when a collective call does not return. */
#include "checks/parallel/watchdog.h"

#include "base/clock.h"
#include "base/system.h"
#include "checks/parallel/collective_calls.h"
#include "process/console.h"
#include "runtime/session.h"

#include <inttypes.h>
#include <semaphore.h>

static struct {
    pthread_t thread;
    sem_t stop;
    bool running, has_spoken, is_inherited, is_kept, is_switching;
} watchdog;

/* The collective call last seen, and since when. */
struct sighting {
    uint64_t serial, since;
};

static void look(struct sighting *sighting)
{
    struct text where = {0};
    struct site *site = NULL;
    uint64_t serial = collective_current(&where, &site), now = clock_steady();

    if (serial != sighting->serial)
        *sighting = (struct sighting){serial, now};
    if (serial && settings.stuck_after && (settings.print || console_is_file()) &&
        !watchdog.has_spoken && now - sighting->since >= settings.stuck_after * SECOND) {
        watchdog.has_spoken = true;
        text_add(&where, ", at ");
        site_format(&where, site);
        console_say("rank %d has been in one collective call for %u s: %s. If the job is hung, %s",
                    session_rank(), settings.stuck_after, text_string(&where),
                    record_is_open() ? "h5san report on its record folder compares the ranks"
                                     : "run it under h5san run, which compares the ranks");
    }
    text_free(&where);
}

/* Without the lock, so that the program's calls do not wait for a file server. */
static void send_record(const struct mapped_file *file)
{
    int error = mapped_file_send(file);

    if (!error)
        return;
    session_enter();
    record_note_written(error);
    session_leave();
}

static void *watch(void *unused)
{
    struct sighting sighting = {0};

    for (;;) {
        struct timespec next = timespec_of(clock_wall() + SECOND);
        if (sem_timedwait(&watchdog.stop, &next) == 0)
            return unused;
        session_enter();
        record_note_alive();
        look(&sighting);
        struct mapped_file file = record_file;
        session_leave();
        send_record(&file);
    }
}

/* The thread takes h5san's lock, so that is released meanwhile. */
COLD static void switch_over(void)
{
    if (watchdog.is_switching)
        return;
    watchdog.is_switching = true;
    session_leave();
    if (watchdog.running) {
        sem_post(&watchdog.stop);
        pthread_join(watchdog.thread, NULL);
        watchdog.running = false;
    } else {
        watchdog.running =
            sem_init(&watchdog.stop, 0, 0) == 0 && thread_start(&watchdog.thread, watch, NULL);
    }
    session_enter();
    watchdog.is_switching = false;
}

void watchdog_keep_running(void)
{
    watchdog.is_kept = true;
    if (!watchdog.running)
        switch_over();
}

static void keep(struct call *call, struct findings *out)
{
    (void)call, (void)out;
    if (RARELY(watchdog.running != (watchdog.is_kept || shared_file_count() > 0)) &&
        !watchdog.is_inherited)
        switch_over();
}

/* The thread does not exist in the child, and the files are the parent's. */
static void forked(void)
{
    watchdog.is_inherited = watchdog.running;
}

const struct checker watchdog_checker = {OPENS_FILE | DOES_CLOSE, .before = keep, .after = keep,
                                         .forked = forked};
