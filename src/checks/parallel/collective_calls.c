#include "checks/parallel/collective_calls.h"

#include "checks/parallel/attribute_steps.h"
#include "process/console.h"
#include "process/mpi.h"
#include "runtime/session.h"

#include <limits.h>

extern const struct checker collective_calls_checker;

static size_t shared_files;

/* An open shared file, under the communicator that HDF5 uses for it. */
struct channel {
    struct entry entry;
    struct stream *stream;
    const char *file;
};

static struct entry *channels;

struct file_state {
    struct stream *stream;
    struct channel *channel;
};

/* The latest call on a shared file, until any returns; it may yet broadcast. */
static const struct call *local_call;

/* Those whose open has allocated nothing, since a file was last opened or changed. */
static struct entry *opened_paths;

/* The selection of the H5Rcreate that is about to look up its dataset, or 0. */
static hid_t next_region;

/* A collective transfer that is about to be entered. */
static struct {
    uint64_t datasets; /* a hash of which ones it moves */
    size_t count;
} next_transfer;

static struct {
    struct step step;
    const char *file;
    uint64_t serial;
    const struct call *call; /* NULL once it has returned */
    struct stream *stream;
} current;

STRAIGHT static void enter(struct call *call, struct stream *stream, struct step step)
{
    step.api =
        call->site && call->site->api && call_is(call, USES_MPI) ? call->site->api : call_api(call);
    if (!call_is(call, USES_MPI))
        current.file = call_file(call);
    step.site = call->site;
    current.step = step;
    current.serial++;
    current.call = call;
    current.stream = stream;
    journal_add(stream, &step);
    record_status(STATUS_STREAM, stream->id);
    record_status(STATUS_BARRIER, call_is(call, IS_BARRIER | DOES_CLOSE));
    record_sync();
}

/* Ranks may spell one file differently, and it may not exist yet. */
static void resolve_path(struct text *out, const char *path)
{
    char resolved[PATH_MAX];
    struct text folder = {0};

    text_format(&folder, "%.*s.", (int)(path_base(path) - path), path);
    if (realpath(path, resolved))
        text_add(out, resolved);
    else if (realpath(text_string(&folder), resolved))
        text_format(out, "%s/%s", resolved, path_base(path));
    else
        text_add(out, path);
    text_free(&folder);
}

/* Where the access list does not tell the ranks, the file does once it is open. */
ASIDE static void begin_open(struct call *call)
{
    struct ranks members = {0};
    struct text path = {0};
    struct stream *stream = NULL;

    if ((call->opened ? file_ranks(call->opened->object, H5I_FILE, &members)
                      : session_knows_rank() && list_ranks(call->access, &members)) &&
        ranks_count(&members) > 1) {
        resolve_path(&path, call->at.path);
        stream = stream_for(text_string(&path), call->at.path, &members);
    }
    if (stream) {
        shared_files++;
        enter(call, stream, step_of_open(call, text_string(&path)));
    }
    text_free(&path);
    ranks_free(&members);
}

/* Only the close that really closes the file is collective, whichever object's it is. */
ASIDE static void begin_close(struct call *call, struct stream *stream)
{
    if (!call->handle->file->attached)
        enter(call, stream, step_of_close(call));
}

/* HDF5 lets a rank set the extent that a dataset already has on its own. */
static bool changes_nothing(const struct call *call)
{
    struct space extent;

    return call->operation == OPERATION_DATASET_RESIZE &&
           space_read(&extent, dataset_space(call->at.object)) &&
           memcmp(extent.dimensions, call->data, extent.ndims * sizeof(extent_t)) == 0;
}

ASIDE static void begin_change(struct call *call, struct stream *stream)
{
    attribute_steps_doubt_names();
    enter(call, stream,
          call->operation == OPERATION_FILE_FLUSH ? step_of_flush() : step_of_change(call));
}

STRAIGHT ASIDE static void begin_attribute_write(struct call *call, struct stream *stream)
{
    enter(call, stream,
          step_of_attribute_write(call, stream,
                                  object_state(&collective_calls_checker, call->handle)));
}

static struct file_state *state_of(const struct handle *handle)
{
    return file_state(&collective_calls_checker, handle->file);
}

struct stream *stream_of(const struct handle *handle)
{
    return is_inherited(handle->file->generation) ? NULL : state_of(handle)->stream;
}

/* Through MPI-IO, opening a dataset gives it its storage if it has none. To find that out costs as
 * much as the open of a dataset that is open already. */
ASIDE static void begin_dataset_open(struct call *call, struct stream *stream)
{
    uint64_t key =
        hash_string(hash_fold(call->handle->file->entry.key, call->handle->address), call->at.path);

    if (call->at.path && table_find(opened_paths, key))
        return;
    haddr_t address =
        open_would_allocate(call->at.object, call->at.type, call->at.path, call->data);
    if (address)
        enter(call, stream, step_of_allocating_open(call, address));
    else if (call->at.path && table_count(opened_paths) < settings.max_datasets)
        table_add(&opened_paths, key, sizeof(struct entry));
}

/* H5Rcreate stores a region in the file's heap. The connector sees only its look-up. */
ASIDE static void begin_region(struct call *call, struct stream *stream)
{
    struct space region;
    bool is_valid = space_read(&region, space_of_id(next_region));

    next_region = 0;
    if (is_valid)
        enter(call, stream, step_of_region(call, &region));
}

/* Unless the environment selects h5san, ranks may have begun to watch at different calls. A file's
 * open has a step of its own. */
ASIDE static void begin_communicator_copy(struct call *call)
{
    const char *api = call->site ? call->site->api : NULL;
    struct ranks members = {0};
    struct stream *stream = NULL;

    if (session_is_selected() && api && !string_starts(api, "H5Fcreate") &&
        !string_starts(api, "H5Fopen") && mpi_members(*(const uintptr_t *)call->data, &members) &&
        ranks_count(&members) > 1)
        stream = stream_for(NULL, current.file = "a communicator", &members);
    if (stream)
        enter(call, stream, step_of_communicator_copy(call, api));
    ranks_free(&members);
}

/* The upper half of one of MPICH's handles is noise, and the lower tells Open MPI's apart. */
static uint64_t channel_key(uintptr_t communicator)
{
    return hash_mix(0, (uint32_t)communicator);
}

ASIDE static void begin_broadcast(struct call *call)
{
    const struct channel *channel =
        table_find(channels, channel_key(*(const uintptr_t *)call->data));

    if (!channel || !channel->stream)
        return;
    current.file = channel->file;
    enter(call, channel->stream, step_of_broadcast(call, local_call));
}

static void begin_sharing(const struct handle *file)
{
    struct file_state *state = state_of(file);
    uintptr_t communicator = file_communicator(file->object);

    state->stream = current.stream;
    state->stream->opens++;
    if (communicator)
        state->channel = table_get(&channels, channel_key(communicator), sizeof *state->channel);
    if (state->channel) {
        state->channel->stream = current.stream;
        state->channel->file = file->file->file->name;
    }
}

ASIDE static void begin_transfer(struct call *call, struct stream *stream)
{
    enter(call, stream, step_of_transfer(call, next_transfer.datasets, next_transfer.count));
}

static enum verdict add_dataset(struct transfer *transfer, struct findings *out)
{
    (void)out;
    next_transfer.datasets =
        hash_mix(transfer->index ? next_transfer.datasets : 0, transfer->handle->address);
    next_transfer.count = transfer->count;
    return VERDICT_FORWARD;
}

ASIDE static void before_other(struct call *call)
{
    if (RARELY(opened_paths) && call_is(call, IS_COLLECTIVE) &&
        !call_is(call, ON_ATTRIBUTE | DOES_FLUSH))
        table_free(&opened_paths, NULL);
    if (call_is(call, OPENS_FILE))
        begin_open(call);
    else if (call->operation == OPERATION_COMMUNICATOR_COPY)
        begin_communicator_copy(call);
    else if (call->operation == OPERATION_METADATA_BROADCAST)
        begin_broadcast(call);
    if (!call->handle)
        return;
    struct stream *stream = stream_of(call->handle);
    bool may_change = stream && call->handle->file->writable;
    local_call = stream && !call_is(call, DOES_CLOSE) ? call : NULL;
    if (stream && next_transfer.count)
        begin_transfer(call, stream);
    else if (stream && call_is(call, DOES_CLOSE))
        begin_close(call, stream);
    /* On a read-only file a change fails, and a flush does nothing, without a message. */
    else if (may_change && call_is(call, IS_COLLECTIVE) && !changes_nothing(call))
        begin_change(call, stream);
    else if (may_change && (call->operation == OPERATION_DATASET_OPEN ||
                            call->operation == OPERATION_OBJECT_OPEN))
        begin_dataset_open(call, stream);
    else if (may_change && next_region && call->operation == OPERATION_OBJECT_QUERY)
        begin_region(call, stream);
    next_transfer.count = 0;
}

static void before(struct call *call, struct findings *out)
{
    (void)out;
    if (!call_is(call, ON_ATTRIBUTE) || !call_is(call, DOES_TRANSFER | DOES_OPEN) ||
        !call->handle) {
        before_other(call);
        return;
    }
    struct stream *stream = stream_of(call->handle);
    local_call = stream ? call : NULL;
    if (stream && call_is(call, DOES_MODIFY) && call->handle->file->writable)
        begin_attribute_write(call, stream);
}

ASIDE static void end(struct call *call)
{
    if (call_is(call, OPENS_FILE) && call->opened && !handle_is_spare(call->opened) &&
        !state_of(call->opened)->stream)
        begin_sharing(call->opened);
    else if (call_is(call, OPENS_FILE | DOES_CLOSE))
        shared_files--;
    if (call_is(call, DOES_CLOSE) && state_of(call->handle)->channel)
        state_of(call->handle)->channel->stream = NULL;
    current.stream->writes += call->operation == OPERATION_DATASET_WRITE;
    current.call = NULL;
    record_status(STATUS_STREAM, 0);
    record_sync();
}

static void after(struct call *call, struct findings *out)
{
    (void)out;
    if (call_is(call, OPENS_FILE) && current.call != call && call->opened &&
        call->opened->file->rank_count > 1)
        begin_open(call);
    if (!call_is(call, USES_MPI))
        local_call = NULL;
    if (RARELY(current.call == call))
        end(call);
}

static unsigned wants(enum function function)
{
    return function == CALLED_H5Rcreate ? BEFORE_CALL | AFTER_CALL : 0;
}

static void before_public(struct public_call *call)
{
    const int dataset_region = 1; /* H5R_DATASET_REGION1 */

    if (call->function == CALLED_H5Rcreate && (int)call->words[3] == dataset_region)
        next_region = (hid_t)call->words[4];
}

static void after_public(struct public_call *call)
{
    if (call->function == CALLED_H5Rcreate)
        next_region = 0;
}

const struct checker collective_calls_checker = {OPENS_FILE | USES_MPI,
                                                 TRANSFER_COLLECTIVE,
                                                 .object_state = sizeof(struct written_attribute),
                                                 .file_state = sizeof(struct file_state),
                                                 .before_transfer = add_dataset,
                                                 .before = before,
                                                 .after = after,
                                                 .wants = wants,
                                                 .before_public = before_public,
                                                 .after_public = after_public};

bool collective_is_under_way(void)
{
    return current.call;
}

struct stream *collective_stream(const struct call *call)
{
    return current.call == call ? current.stream : NULL;
}

uint64_t collective_call_count(void)
{
    return current.serial;
}

size_t shared_file_count(void)
{
    return shared_files;
}

uint64_t collective_current(struct text *out, struct site **site)
{
    if (!current.call)
        return 0;
    guard_floats();
    step_format(out, &current.step);
    step_add_value(out, current.step.value, current.step.values);
    text_format(out, " in %s", current.file);
    *site = current.step.site;
    return current.serial;
}
