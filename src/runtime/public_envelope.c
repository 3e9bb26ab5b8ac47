#include "runtime/public_envelope.h"

#include "hdf5/guard.h"
#include "runtime/listener.h"
#include "runtime/look_around.h"
#include "runtime/session.h"
#include "runtime/sink.h"

#include <errno.h>

struct errand {
    struct public_call *called;
    struct guard guard;
};

static void tell(void (*checks)(struct public_call *), struct public_call *called)
{
    int saved = errno;

    if (!session_enter())
        return;
    checks(called);
    session_leave();
    errno = saved;
}

void public_begin(enum function function, const uint64_t *words)
{
    tell(checks_before_public, &(struct public_call){function, words});
}

STRAIGHT void public_end(enum function function, const uint64_t *words, uint64_t result)
{
    tell(checks_after_public, &(struct public_call){function, words, (int64_t)result});
}

/* With HDF5's lock, which comes before ours. */
static void explain(void *data)
{
    struct errand *errand = data;
    struct call call = {OPERATION_PUBLIC, .called = errand->called, .failed = true};

    guard_leave(&errand->guard);
    if (!session_enter())
        return;
    session_start(false);
    call.site = public_site(errand->called);
    call_explain(&call);
    sink_halt_if_asked();
    session_leave();
}

/* Counts a failure that was explained before. That takes no call of HDF5's, each of which would
 * cost as much as the failed one. Needs the lock. */
static bool only_repeats(struct public_call *called)
{
    static struct call call = {OPERATION_PUBLIC, .failed = true};
    struct failure_signature signature = failure_sign();

    if (!signature.route || session_is_shutting_down())
        return false;
    call.site = public_site(called);
    uint64_t details = call.site->failures < FAILURES_LOOKED_INTO
                           ? signature.words + public_arguments_hash(called)
                           : 0;
    called->cause =
        hash_fold(signature.route + details, (uintptr_t)call.site + signature.is_printed);
    if (listener->explains || !finding_only_counts(called->cause))
        return false;
    call.called = called;
    finding_repeats(&(struct findings){.failure_shown = signature.is_printed, .failed_call = &call},
                    called->cause);
    call.called = NULL;
    return true;
}

/* Without the lock. */
COLD static void explain_if_failed(struct public_call *called)
{
    struct errand errand = {called};

    called->failed = binding.Eget_num(H5E_DEFAULT) > 0;
    if (!called->failed || session_is_shutting_down())
        return;
    guard_take_stack(&errand.guard);
    if (!context_run(explain, &errand))
        guard_leave(&errand.guard);
}

STRAIGHT void public_end_badly(enum function function, const uint64_t *words, uint64_t result,
                               uint64_t failures, unsigned wanted)
{
    int saved = errno;
    struct public_call called = {function, words, (int64_t)result};

    if (!session_enter())
        return;
    called.failed = connector_failed_since(failures) || only_repeats(&called);
    if (!called.failed) {
        session_leave();
        explain_if_failed(&called);
        session_enter();
    }
    if (wanted & AFTER_CALL)
        checks_after_public(&called);
    session_leave();
    errno = saved;
}
