#include "runtime/diagnose.h"

#include "checks/failures/causes.h"
#include "checks/leaks/descriptor_watch.h"
#include "checks/leaks/origins.h"
#include "hdf5/guard.h"
#include "runtime/attributes.h"
#include "runtime/look_around.h"
#include "runtime/session.h"

enum {
    KIND_OF_FAILURE = 8 /* the start of HDF5's description */
};

/* The first that applies is the root cause. */
static bool (*const causes[])(const struct call *, struct findings *) = {
    check_storage_full,
    check_descriptors_exhausted,
    check_file_still_open,
    check_file_open,
    check_read_only,
    check_name_exists,
    check_filter_available,
    check_name_found,
    check_shape,
    check_attribute_size,
    check_types,
    check_call_failed,
};

static void run_guarded(void (*check)(const struct call *, struct findings *), struct call *call)
{
    struct guard guard;

    guard_enter(&guard);
    check(call, &call->findings);
    guard_leave(&guard);
}

static bool touches_descriptors(const struct call *call)
{
    return (call_is(call, DOES_CLOSE) ||
            (!call->at.object && call_is(call, DOES_CREATE | DOES_OPEN))) &&
           check_is_on(CHECK_DESCRIPTOR_LEAK) && !session_is_closing();
}

void diagnose_before(struct call *call)
{
    const struct open_file *file = call->handle ? call->handle->file : NULL;

    if (file && is_inherited(file->generation) && file->writable && call_is(call, DOES_MODIFY))
        check_fork(call, &call->findings);
    if (touches_descriptors(call))
        descriptors_before(call);
}

void diagnose_after(struct call *call)
{
    static size_t most_files;

    if (call->failed)
        diagnose_failure(call, NULL);
    else if (call->handle && call_is(call, DOES_CREATE) && (call->at.path || call->attribute))
        origin_note_creation(call);
    if (!touches_descriptors(call))
        return;
    if (descriptors_after(call))
        run_guarded(check_surviving_descriptors, call);
    if (call->opened && open_file_count() > most_files && (most_files = open_file_count()) > 1)
        run_guarded(check_held_descriptors, call);
}

static uint64_t identify(const struct call *call, const struct failure *failure)
{
    const char *deepest = failure->depth ? failure->frames[0] : "";
    uint64_t cause =
        hash_mix(hash_mix(call->operation, (uintptr_t)call->site), (uint64_t)failure->system_error);
    char attribute[256] = "";

    if (call->site->failures >= FAILURES_LOOKED_INTO)
        return hash_bytes(cause, deepest, strnlen(deepest, KIND_OF_FAILURE));
    if (call->handle)
        cause = hash_string(hash_mix(cause, call->handle->file->file->entry.key),
                            handle_name(call->handle));
    if (call->handle && call->handle->object && call->handle->type == H5I_ATTR)
        attribute_name(call->handle->object, attribute, sizeof attribute);
    cause = hash_string(hash_string(hash_string(cause, deepest), call->at.path), call->source.path);
    return hash_string(cause, call->attribute ? call->attribute : attribute);
}

static void explain(const struct call *call, const struct transfer *transfer, struct findings *out)
{
    if (session_is_closing()) {
        check_storage_full(call, out);
        return;
    }
    call->site->failures += call->site->failures < FAILURES_LOOKED_INTO;
    if (transfer && check_parallel_support(transfer, out))
        return;
    for (size_t i = 0; i < LENGTH(causes) && !causes[i](call, out) && !out->incomplete;)
        i++;
}

void diagnose_failure(struct call *call, const struct transfer *transfer)
{
    /* Too large for a small thread's stack, and used only under the lock. */
    static struct failure failure;
    struct findings found = {0};
    struct guard guard;

    failure_read(&failure);
    call->failure = &failure;
    guard_enter(&guard);
    found.failure_shown = guard_hdf5_prints(&guard);
    explained_call = call;
    if (!finding_repeats(&found, hash_mix(identify(call, &failure), found.failure_shown)))
        explain(call, transfer, &found);
    guard_leave(&guard);
    call->failure = NULL;
    /* The program's callback may have failed a call of its own meanwhile. */
    explained_call = call;
    sink_take(&found, call->site);
    explained_call = NULL;
}

void diagnose_shutdown(void)
{
    struct findings found = {0};
    struct guard guard;

    guard_enter(&guard);
    if (check_is_on(CHECK_OBJECT_LEAK))
        check_object_leaks(&found);
    /* A forked child cannot tell its own ids from its parent's. */
    if (check_is_on(CHECK_ID_LEAK) && !first_generation)
        check_id_leaks(&found);
    guard_leave(&guard);
    origins_forget_ids();
    sink_take(&found, NULL);
}
