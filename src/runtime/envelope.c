#include "runtime/envelope.h"

#include "hdf5/plugin_folders.h"
#include "runtime/call_names.h"
#include "runtime/last_failures.h"
#include "runtime/ledger.h"
#include "runtime/listener.h"
#include "runtime/look_around.h"
#include "runtime/put_off.h"
#include "runtime/session.h"
#include "runtime/settings.h"
#include "runtime/sink.h"
#include "runtime/timing.h"

#include <errno.h>
#include <unistd.h>

enum {
    DEEPEST_CALL = 8,
    KIND_OF_FAILURE = 8 /* the start of HDF5's description */
};

_Atomic uint64_t connector_failures;
static _Thread_local uint64_t own_latest_failure;

/* Of the calls in progress, since a callback can make more. */
static struct site *sites[DEEPEST_CALL];
static unsigned depth;

struct site *site_in_progress(void)
{
    return depth && depth <= DEEPEST_CALL ? sites[depth - 1] : NULL;
}

bool connector_failed_since(uint64_t count)
{
    return connector_failures != count && own_latest_failure > count;
}

struct target target_of(void *object, const H5VL_loc_params_t *location)
{
    struct target target = {object, location->obj_type, NULL};

    if (location->type == H5VL_OBJECT_BY_NAME)
        target.path = location->loc_data.loc_by_name.name;
    else if (location->type == H5VL_OBJECT_BY_IDX)
        target.path = location->loc_data.loc_by_idx.name;
    return target;
}

static bool is_transfer(const struct call *call)
{
    return call->operation == OPERATION_DATASET_READ || call->operation == OPERATION_DATASET_WRITE;
}

/* Keeps the record's header saying which call the process is in, for a report after a kill. */
static void mark_progress(const struct call *call, bool entering)
{
    if (entering && depth < DEEPEST_CALL)
        sites[depth] = call->site;
    depth += entering ? 1 : -1;
    if (!record_is_open())
        return;
    uint64_t ticks = record_statuses[STATUS_TICKS];
    record_status(STATUS_TICKS, entering || depth ? (ticks + 1) | 1 : (ticks | 1) + 1);
    if (!entering && (!depth || depth > DEEPEST_CALL))
        return;
    record_status(STATUS_SITE, site_recorded(entering ? call->site : sites[depth - 1]));
    if (!entering || !is_transfer(call))
        record_status(STATUS_DATASET, 0);
}

bool call_enter(struct call *call)
{
    call->traits = operations[call->operation].traits;
    call->saved_errno = errno;
    call->watched = session_enter();
    if (!call->watched)
        return false;
    /* A forked child that only closes what it inherited needs no record of its own. */
    if (!call_is(call, DOES_CLOSE))
        session_start(!call_is(call, DOES_OPEN | DOES_CREATE));
    call->site = site_find(call->operation);
    mark_progress(call, true);
    if (call_is(call, DOES_CLOSE))
        call->handle = handle_find(call->at.object);
    else
        call->handle = handle_of(call->at.object, call->at.type);
    return true;
}

static void hand_to_sink(struct call *call)
{
    if (call->findings.first || call->findings.incomplete || call->failed) {
        sink_take(&call->findings, call->site);
        sink_halt_if_asked();
    }
    call->findings.next_cause = 0;
    call->findings.dooms_call = false;
}

void call_resume(struct call *call, bool failed)
{
    call->saved_errno = errno;
    call->failed = failed;
    session_enter();
    mark_progress(call, false);
    /* A callback of the program's, or a refresh, may have closed the object meanwhile. */
    if (call->handle && !call_is(call, DOES_CLOSE))
        call->handle = handle_find(call->at.object);
    if (RARELY(failed))
        own_latest_failure = ++connector_failures;
    else
        last_failures_follow(call);
}

void call_leave(struct call *call)
{
    hand_to_sink(call);
    session_leave();
    errno = call->saved_errno;
}

STRAIGHT void call_begin(struct call *call)
{
    const unsigned traits = operations[call->operation].traits;

    if (!call_enter(call))
        return;
    if (call->handle && call_is(call, DOES_CLOSE)) {
        put_off_closing(call->handle);
        handle_detach(call->handle);
    }
    if (call_is(call, OPENS_FILE)) {
        plugin_defaults_restore();
        site_on_new_code();
    }
    checks_before(call, traits);
    call_leave(call);
    timing_start(call);
}

/* Equal for failures that would be explained in the same words. */
static uint64_t failure_key(const struct call *call)
{
    const struct failure *failure = call->failure;
    const char *deepest = failure->depth ? failure->frames[0] : "";
    uint64_t key =
        hash_mix(hash_mix(call->operation, (uintptr_t)call->site), (uint64_t)failure->system_error);
    char attribute[256] = "";

    if (call->site->failures >= FAILURES_LOOKED_INTO)
        return hash_bytes(key, deepest, strnlen(deepest, KIND_OF_FAILURE));
    if (failure->is_damage || failure->is_bad_chunk)
        key = hash_mix(key, failure->reads[0].offset);
    if (call->called)
        key = hash_mix(key, public_arguments_hash(call->called));
    if (call->handle)
        key = hash_string(hash_mix(key, call->handle->file->file->entry.key),
                          handle_name(call->handle));
    if (call->handle && call->handle->object && call->handle->type == H5I_ATTR)
        attribute_name(call->handle->object, attribute, sizeof attribute);
    key = hash_quickly(key, deepest, strlen(deepest));
    key = hash_string(hash_string(key, call->at.path), call->source.path);
    return hash_string(key, call->attribute ? call->attribute : attribute);
}

static void name_repeat(const struct call *call, uint64_t cause)
{
    struct text object = {0};

    if (call->at.type != H5I_FILE || call->at.path || call->attribute)
        call_object(&object, call);
    finding_repeats_on(cause, call_file(call), object.length ? object.data : NULL);
    text_free(&object);
}

/* So that a call which is passed this one's result can hang under it. */
static void offer_as_cause(struct finding *finding, struct site *site)
{
    if (finding && !finding->leaves)
        finding_leaves(finding, hash_mix((uint64_t)getpid(), (uintptr_t)site));
    site->failure_leaves = finding ? finding->leaves : 0;
}

STRAIGHT ASIDE void call_explain(struct call *call)
{
    /* Too large for a small thread's stack, and used only under the lock. */
    static struct failure failure;

    failure_read(&failure);
    struct findings found = {.failure_shown = failure.is_printed, .failed_call = call};
    call->failure = &failure;
    found.dooms_call = last_failures_may_raise(call);
    if (found.dooms_call)
        listener_withdraw();
    /* From here on, a repeat may be of a failure on another name. */
    found.dooms_call &= call->site->failures < FAILURES_LOOKED_INTO;
    uint64_t cause = call->called && call->called->cause
                         ? call->called->cause
                         : hash_mix(failure_key(call), found.failure_shown);
    if (finding_repeats(&found, cause)) {
        if (call->site->failures >= FAILURES_LOOKED_INTO)
            name_repeat(call, cause);
    } else if (!put_off(call, &found)) {
        call->site->failures += call->site->failures < FAILURES_LOOKED_INTO;
        if (call->called)
            checks_explain_public(call, &found);
        else
            checks_explain(call, session_is_closing(), &found);
        offer_as_cause(found.first, call->site);
        put_off_learn(call, &found);
    }
    sink_take(&found, call->site);
    call->failure = NULL;
}

STRAIGHT void call_answered(struct call *call, hid_t id, H5I_type_t type)
{
    int saved = errno;

    timing_stop(call);
    if (!session_enter())
        return;
    call->site = site_find(OPERATION_OBJECT_DESCRIBE);
    if (type != H5I_BADID)
        checks_issued(id, type, call->site);
    timing_add(call);
    session_leave();
    errno = saved;
}

static void track_opened(struct call *call, void *object)
{
    H5I_type_t type = operations[call->operation].opens;
    struct handle *opened = call->opened = handle_open(
        object, type == H5I_BADID ? (H5I_type_t)call->number : type,
        call->handle ? call->handle->file : NULL,
        call_is(call, OPENS_FILE) ? file_options_in(connector_info(call->access)) : NULL);
    bool has_path = call->at.path || call_is(call, ON_ATTRIBUTE);

    if (!opened)
        return;
    opened->opened_at = call->site;
    opened->created = call_is(call, DOES_CREATE);
    if (!opened->file->opened_at)
        opened->file->opened_at = call->site;
    if (opened->created && !has_path)
        handle_label_anonymous(opened);
    if (!RARELY(!uses_internals))
        return;
    session_name_limits();
    if (has_path && call->handle && handle_name(call->handle)[0] == '/')
        handle_keep_name(opened);
    else if (call->handle && !call->at.path && call_is(call, ON_ATTRIBUTE))
        opened->label = string_copy(handle_name(call->handle));
}

ASIDE static void track_link(struct call *call)
{
    struct handle *linked = call->source.path ? NULL : handle_find(call->source.object);
    struct text name = {0};

    if (!linked || !linked->label || linked->label[0] != '(' || !call->handle)
        return;
    handle_join(&name, call->handle, call->at.path);
    if (!name.failed)
        object_named(linked, text_string(&name));
    text_free(&name);
}

static void track(struct call *call, void *opened)
{
    if (opened)
        track_opened(call, opened);
    objects_renamed += call_is(call, DOES_UNLINK);
    has_mounted |= call->operation == OPERATION_FILE_MOUNT;
    if (call_is(call, DOES_UNLINK) || call->operation == OPERATION_DATASET_CREATE ||
        call->operation == OPERATION_OBJECT_COPY)
        datasets_doubt();
    if (call->operation == OPERATION_LINK_CREATE)
        track_link(call);
    if (call->operation == OPERATION_DATASET_RESIZE && call->handle)
        dataset_resized(call->handle);
}

static void count_time(const struct call *call)
{
    timing_add(call);
    /* The write and the close of an attribute stay in each rank's own cache. */
    if (call_is(call, IS_COLLECTIVE | DOES_CLOSE) && RARELY(record_statuses[STATUS_SIZE] > 1) &&
        call->operation != OPERATION_ATTRIBUTE_WRITE &&
        call->operation != OPERATION_ATTRIBUTE_CLOSE)
        timing_add_arrival(call);
    if (call_is(call, DOES_CLOSE | DOES_FLUSH) && call->operation != OPERATION_FILE_FLUSH &&
        call->handle && call->handle->dataset)
        ledger_defer(call->handle->dataset, call->own_nanoseconds);
}

static void finish(struct call *call, bool failed, void *opened)
{
    const unsigned traits = operations[call->operation].traits;

    if (!call->watched)
        return;
    timing_stop(call);
    call_resume(call, failed);
    if (failed)
        call_explain(call);
    else if (!call_is(call, DOES_TRANSFER))
        track(call, opened);
    checks_after(call, traits);
    count_time(call);
    if (call->handle && call_is(call, DOES_CLOSE))
        handle_release(call->handle);
    call_leave(call);
}

STRAIGHT herr_t call_end(struct call *call, herr_t status)
{
    finish(call, status < 0, NULL);
    return status;
}

STRAIGHT void *call_end_opening(struct call *call, void *opened)
{
    finish(call, !opened, opened);
    return opened;
}
