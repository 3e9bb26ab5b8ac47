#include "checks/parallel/mpi_waits.h"

#include "base/clock.h"
#include "checks/parallel/communicators.h"
#include "checks/parallel/requests.h"
#include "checks/parallel/wait_format.h"
#include "checks/parallel/watchdog.h"
#include "hdf5/facts.h"
#include "process/python.h"
#include "runtime/call.h"
#include "runtime/check.h"
#include "runtime/envelope.h"
#include "runtime/generation.h"
#include "runtime/mpi_order.h"
#include "runtime/session.h"

#include <errno.h>

enum {
    FEW_ELEMENTS = 1024,
    LARGEST_EAGER_SEND = 256 << 10 /* beyond this, MPI libraries wait for the receiver */
};

bool mpi_waits_see_hdf5;

static struct {
    void *thread; /* the first to make a call */
    bool has_several_threads, allows_threads, is_forked, is_shown;
} waits;

static void note_thread(void)
{
    if (!RARELY(waits.thread != __builtin_thread_pointer()))
        return;
    if (waits.thread) {
        waits.has_several_threads = true;
    } else {
        waits.thread = __builtin_thread_pointer();
        waits.allows_threads = mpi_allows_threads();
    }
}

/* Where MPI allows it, a thread that has made no call yet may still make one. Only Python tells
 * the program's threads from those of its libraries. */
static bool may_use_threads(void)
{
    note_thread();
    return waits.has_several_threads || (waits.allows_threads && !python_has_one_thread());
}

static void show_doubts(unsigned more)
{
    bool sees_all = mpi_order_is_trusted && mpi_waits_see_hdf5 && !communicators_overflowed;

    record_status(STATUS_MPI_DOUBTS, more | requests_in_flight() |
                                         (sees_all ? 0 : MAY_CALL_UNSEEN) |
                                         (may_use_threads() ? MAY_USE_THREADS : 0));
}

static bool is_small(const struct mpi_call *call)
{
    return (uint32_t)mpi_word(call, call->function->count) < FEW_ELEMENTS;
}

static bool waits_for_receiver(const struct mpi_call *call)
{
    unsigned count = call->function->count;

    return !count || (!is_small(call) &&
                      (uint32_t)mpi_word(call, count) * mpi_type_size(mpi_word(call, count + 1)) >
                          LARGEST_EAGER_SEND);
}

static struct need need_of(const struct mpi_call *call, const struct communicator *communicator)
{
    enum mpi_kind kind = call->function->kind;
    int peer = communicator_peer(communicator, call, call->function->peer);
    int source = kind == MPI_KIND_EXCHANGE
                     ? communicator_peer(communicator, call, call->function->source)
                     : NO_RANK;
    bool is_root = peer == session_rank();

    if (peer == NO_RANK && source == NO_RANK && call->function->peer)
        return (struct need){0, NO_RANK};
    switch (kind) {
    case MPI_KIND_BARRIER:
        return (struct need){NEEDS_ALL | ENDS_AT_ONCE, NO_RANK};
    case MPI_KIND_ALL:
        return (struct need){NEEDS_ALL, NO_RANK};
    case MPI_KIND_FROM_ROOT:
        return (struct need){is_root ? 0 : NEEDS_ROOT, peer};
    case MPI_KIND_TO_ROOT:
        return (struct need){is_root ? NEEDS_ALL : 0, peer};
    case MPI_KIND_RECEIVE:
    case MPI_KIND_START_RECEIVE:
        return (struct need){NEEDS_SEND, peer};
    case MPI_KIND_EXCHANGE:
        return (struct need){source == peer ? NEEDS_SEND | NEEDS_RECEIVE : 0, source};
    case MPI_KIND_BLOCK:
        return (struct need){0, NO_RANK};
    default:
        return (struct need){waits_for_receiver(call) ? NEEDS_RECEIVE : 0, peer};
    }
}

static struct site *site_of_wait(const struct mpi_call *call)
{
    if (!call->by_hdf5)
        return site_find_above(call->hook, call->function->name);
    return site_in_progress() ? site_in_progress() : site_find(call->hook);
}

static void show_wait(struct mpi_call *call, struct need need)
{
    enum mpi_kind kind = call->function->kind;
    const struct communicator *communicator = kind == MPI_KIND_WAIT ? NULL : communicator_of(call);
    uint32_t tally = communicator ? communicator_count(communicator, call) : 0;

    if (communicator)
        need = need_of(call, communicator);
    show_doubts(kind == MPI_KIND_EXCHANGE ? MAY_SEND : 0);
    if (RARELY(waits.is_shown))
        return;
    waits.is_shown = call->is_shown = true;
    record_status(STATUS_MPI_SITE, site_recorded(site_of_wait(call)));
    record_status(STATUS_MPI_CALLS, tally);
    record_status(STATUS_MPI_PEER, (uint64_t)need.peer + 1);
    record_status(STATUS_MPI_NEEDS, need.bits | (call->by_hdf5 ? MADE_BY_HDF5 : 0));
    record_status(STATUS_MPI_SINCE, clock_wall_coarse());
    record_status(STATUS_MPI_TICKS, record_statuses[STATUS_MPI_TICKS] + 1);
}

static bool starts_request(enum mpi_kind kind)
{
    return kind >= MPI_KIND_START_SEND && kind <= MPI_KIND_START_RECEIVE;
}

static bool completes_requests(enum mpi_kind kind)
{
    return kind == MPI_KIND_WAIT || kind == MPI_KIND_TEST || kind == MPI_KIND_FREE_REQUEST;
}

static bool is_followed(void)
{
    return !RARELY(waits.is_forked || !record_is_open() || !session_knows_rank());
}

/* Doubts are read only of a rank that waits or has left, so other calls need not show them. */
static void pass_without_wait(void)
{
    note_thread();
    if (RARELY(waits.is_shown))
        show_doubts(0);
}

static bool begin(struct mpi_call *call)
{
    enum mpi_kind kind = call->function->kind;
    struct need need = {0, NO_RANK};

    if (!is_followed())
        return false;
    if (kind == MPI_KIND_FINALIZE) {
        show_doubts(0);
        return false;
    }
    /* A write for each call would cost more than the call. */
    if (RARELY(!record_file.shared))
        watchdog_keep_running();
    if (kind == MPI_KIND_UNFOLLOWED)
        requests_lose_track();
    if (completes_requests(kind))
        need = requests_before(call);
    call->is_shown = false;
    if (kind <= MPI_KIND_BLOCK)
        show_wait(call, need);
    else
        pass_without_wait();
    return true;
}

bool mpi_call_begin(struct mpi_call *call)
{
    enum mpi_kind kind = call->function->kind;

    if (starts_request(kind))
        return true;
    if (kind == MPI_KIND_OTHER || kind == MPI_KIND_FREE_COMMUNICATOR)
        return false;
    int saved = errno;
    if (!session_enter())
        return false;
    bool has_begun = begin(call);
    session_leave();
    errno = saved;
    return has_begun;
}

static void follow_request(const struct mpi_call *call)
{
    const struct communicator *communicator = communicator_of(call);

    request_started(mpi_handle_at(mpi_pointer(call, call->function->requests), 0),
                    call->function->kind != MPI_KIND_START_RECEIVE,
                    communicator ? need_of(call, communicator) : (struct need){0, NO_RANK});
    pass_without_wait();
}

void mpi_call_end(struct mpi_call *call, bool succeeded)
{
    enum mpi_kind kind = call->function->kind;
    int saved = errno;

    if (!session_enter())
        return;
    if (kind <= MPI_KIND_BLOCK && call->is_shown) {
        waits.is_shown = false;
        record_status(STATUS_MPI_TICKS, record_statuses[STATUS_MPI_TICKS] + 1);
    }
    if (completes_requests(kind))
        requests_after(call);
    else if (starts_request(kind) && succeeded && is_followed())
        follow_request(call);
    session_leave();
    errno = saved;
}

void mpi_communicator_goes(const void *handle)
{
    int saved = errno;

    if (!handle || !session_enter())
        return;
    communicator_forget(mpi_handle_at(handle, 0));
    session_leave();
    errno = saved;
}

static void after(struct call *call, struct findings *out)
{
    struct ranks members = {0};

    (void)out;
    if (call->opened && call->opened->file->rank_count > 1 && !waits.is_forked &&
        file_ranks(call->opened->object, H5I_FILE, &members))
        communicators_align(&members);
    ranks_free(&members);
}

static void forked(void)
{
    waits.is_forked = true;
}

const struct checker mpi_waits_checker = {OPENS_FILE, .after = after, .forked = forked};
