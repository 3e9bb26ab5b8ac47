#include "runtime/envelope.h"

#include "base/clock.h"
#include "checks/parallel/collective_calls.h"
#include "checks/parallel/watchdog.h"
#include "checks/performance/patterns.h"
#include "hdf5/plugin_folders.h"
#include "runtime/diagnose.h"
#include "runtime/last_failures.h"
#include "runtime/session.h"
#include "runtime/settings.h"
#include "runtime/sink.h"

#include <errno.h>

enum {
    DEEPEST_CALL = 8
};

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
    static uint64_t ticks;
    static unsigned depth;
    static struct site
        *sites[DEEPEST_CALL]; /* of the calls in progress: a callback can make more */

    if (entering && depth < DEEPEST_CALL)
        sites[depth] = call->site;
    depth += entering ? 1 : -1;
    if (!record_is_open())
        return;
    ticks += 1 + (ticks % 2 == (depth > 0));
    record_status(STATUS_TICKS, ticks);
    if (!entering && (!depth || depth > DEEPEST_CALL))
        return;
    record_status(STATUS_SITE, site_recorded(entering ? call->site : sites[depth - 1]));
    if (!entering || !is_transfer(call))
        record_status(STATUS_DATASET, 0);
}

bool call_enter(struct call *call)
{
    call->saved_errno = errno;
    call->watched = session_enter();
    if (!call->watched)
        return false;
    /* A forked child that only closes what it inherited needs no record of its own. */
    if (!call_is(call, DOES_CLOSE))
        session_start(is_transfer(call));
    call->site = site_find(call->operation);
    mark_progress(call, true);
    if (call_is(call, DOES_CLOSE))
        call->handle = handle_find(call->at.object);
    else
        call->handle = handle_of(call->at.object, call->at.type, NULL);
    return true;
}

static void hand_to_sink(struct call *call)
{
    if (call->findings.first || call->findings.incomplete || call->failed) {
        sink_take(&call->findings, call->site);
        sink_halt_if_asked();
    }
    call->findings.next_cause = 0;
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
    if (!failed)
        last_failures_follow(call);
}

void call_leave(struct call *call)
{
    bool shares_files = RARELY(call->stream) && shared_file_count();

    hand_to_sink(call);
    if (RARELY(call->stream))
        record_sync();
    session_leave();
    if (RARELY(call->stream))
        watchdog_keep(shares_files);
    errno = call->saved_errno;
}

void call_prepare(struct call *call)
{
    if (call->handle && call_is(call, DOES_CLOSE))
        handle_detach(call->handle);
    if (call->operation == OPERATION_FILE_CREATE || call->operation == OPERATION_FILE_OPEN)
        plugin_defaults_restore();
    collective_begin(call);
    diagnose_before(call);
    if (call_is(call, DOES_OPEN) ||
        (call_is(call, DOES_CLOSE) && call->handle && !call->handle->file->attached))
        call->started = clock_steady();
}

void call_begin(struct call *call)
{
    if (!call_enter(call))
        return;
    call_prepare(call);
    call_leave(call);
}

static void track_opened(struct call *call, void *object)
{
    H5I_type_t type = operations[call->operation].opens;
    const struct file_options *options = call->handle ? &call->handle->file->options : NULL;

    if (!call->at.object)
        options = file_options_in(peek_connector_info(call->access));
    call->opened =
        handle_open(object, type == H5I_BADID ? (H5I_type_t)call->number : type, options);
    if (!call->opened)
        return;
    call->opened->opened_at = call->site;
    call->opened->created = call_is(call, DOES_CREATE);
    if (!call->opened->file->opened_at)
        call->opened->file->opened_at = call->site;
    if (call->opened->created && !call->at.path && !call_is(call, ON_ATTRIBUTE))
        handle_label_anonymous(call->opened);
}

static void track_link(struct call *call)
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

static void track_time(const struct call *call)
{
    uint64_t nanoseconds = clock_steady() - call->started;

    if (call->opened)
        call->opened->open_nanoseconds = nanoseconds;
    if (call->opened && call->operation == OPERATION_FILE_OPEN && call->opened->file->handles == 1)
        patterns_note_open(call->opened->file, nanoseconds);
    else if (call->handle && call_is(call, DOES_CLOSE))
        patterns_note_close(call->handle->file, nanoseconds);
}

static void track(struct call *call, void *opened)
{
    if (opened)
        track_opened(call, opened);
    if (call->started)
        track_time(call);
    objects_renamed += call_is(call, DOES_UNLINK);
    if (call_is(call, DOES_UNLINK) || call->operation == OPERATION_DATASET_CREATE ||
        call->operation == OPERATION_OBJECT_COPY)
        datasets_doubt();
    if (call->operation == OPERATION_FILE_FLUSH && call->handle) {
        call->handle->file->flushes++;
        call->handle->file->unflushed = 0;
    }
    if (call->operation == OPERATION_LINK_CREATE)
        track_link(call);
    if (call->operation == OPERATION_DATASET_RESIZE && call->handle)
        dataset_resized(call->handle);
}

void call_conclude(struct call *call, void *opened)
{
    if (!call->failed)
        track(call, opened);
    if (call->stream)
        collective_end(call);
    diagnose_after(call);
    if (call->handle && call_is(call, DOES_CLOSE))
        handle_release(call->handle);
}

static void finish(struct call *call, bool failed, void *opened)
{
    if (!call->watched)
        return;
    call_resume(call, failed);
    call_conclude(call, opened);
    call_leave(call);
}

herr_t call_end(struct call *call, herr_t status)
{
    finish(call, status < 0, NULL);
    return status;
}

void *call_end_opening(struct call *call, void *opened)
{
    finish(call, !opened, opened);
    return opened;
}
