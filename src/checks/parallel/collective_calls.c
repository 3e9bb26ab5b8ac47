#include "checks/parallel/collective_calls.h"

#include "checks/parallel/arguments.h"
#include "process/mpi.h"
#include "runtime/call_names.h"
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

/* The selection of the H5Rcreate that is about to look up its dataset, or 0. */
static hid_t next_region;

/* A collective transfer that is about to be entered. */
static struct {
    uint64_t datasets; /* a hash of which ones it moves */
    size_t count;
} next_transfer;

static struct {
    struct text object, owner, attribute, arguments;
    const char *api, *file;
    struct site *site;
    uint64_t serial;
    const struct call *call; /* NULL once it has returned */
    struct stream *stream;
} current;

/* Equal for all spellings of a path: "a//b", "./a/b" and "a/b/". */
static uint64_t hash_path(uint64_t hash, const char *path)
{
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length && (length > 1 || *path != '.'))
            hash = hash_bytes(hash_mix(hash, length), path, length);
    }
    return hash;
}

/* Adds the current call's words and site to a step that has its hashes. */
static struct step described(struct step step)
{
    step.api = current.api;
    step.object = text_string(&current.object);
    step.owner = text_string(&current.owner);
    step.attribute = text_string(&current.attribute);
    step.arguments = text_string(&current.arguments);
    step.site = current.site;
    return step;
}

static void enter(struct call *call, struct stream *stream, struct step hashes)
{
    current.api =
        call->site && call->site->api && call_is(call, USES_MPI) ? call->site->api : call_api(call);
    if (!call_is(call, USES_MPI))
        current.file = call_file(call);
    current.site = call->site;
    current.serial++;
    current.call = call;
    current.stream = stream;
    struct step step = described(hashes);
    if (current.object.failed || current.arguments.failed)
        out_of_memory();
    journal_add(stream, &step);
    record_status(STATUS_STREAM, stream->id);
    record_status(STATUS_BARRIER, call_is(call, IS_BARRIER | DOES_CLOSE));
    record_sync();
}

static void clear_texts(void)
{
    text_clear(&current.object);
    text_clear(&current.owner);
    text_clear(&current.attribute);
    text_clear(&current.arguments);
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
                      : list_ranks(call->access, &members)) &&
        ranks_count(&members) > 1) {
        resolve_path(&path, call->at.path);
        stream = stream_for(text_string(&path), call->at.path, &members);
    }
    if (stream) {
        uint64_t kind = hash_path(call->operation, text_string(&path));
        clear_texts();
        text_add(&current.object, text_string(&path));
        uint64_t details = arguments_describe(&current.arguments, call);
        shared_files++;
        uint64_t signature = hash_string(hash_mix(kind, details), text_string(&current.arguments));
        enter(call, stream, (struct step){kind, signature, signature, ROLE_OPEN});
    }
    text_free(&path);
    ranks_free(&members);
}

/* Only the close that really closes the file is collective, whichever object's it is. */
ASIDE static void begin_close(struct call *call, struct stream *stream)
{
    uint64_t kind = hash_mix(OPERATION_FILE_CLOSE, 0);

    if (call->handle->file->attached)
        return;
    clear_texts();
    if (call->site && !call->site->api && !call->site->stacked)
        text_add(&current.arguments, "by HDF5 itself, in MPI_Finalize or at exit");
    else if (call->operation == OPERATION_FILE_CLOSE && call->site && call->site->in_python)
        text_add(&current.arguments,
                 "by close(), the end of a `with` block, or garbage collection");
    else if (string_compare(call_api(call), "H5Fclose") != 0)
        text_add(&current.arguments, "which closes the file");
    enter(call, stream, (struct step){kind, kind, kind, ROLE_CLOSE});
}

/* HDF5 lets a rank set the extent that a dataset already has on its own. */
static bool changes_nothing(const struct call *call)
{
    struct space extent;

    return call->operation == OPERATION_DATASET_RESIZE &&
           space_read(&extent, dataset_space(call->at.object)) &&
           memcmp(extent.dimensions, call->data, extent.ndims * sizeof(extent_t)) == 0;
}

/* Where a path leads cannot be learnt without reading the file, so only its start has an address.
 */
static uint64_t hash_target(uint64_t hash, const struct target *target)
{
    const char *path = target->path ? target->path : "";
    const struct handle *start = path[0] == '/' ? NULL : handle_find(target->object);

    return hash_path(hash_mix(hash, start ? start->address : HADDR_UNDEF), path);
}

ASIDE static void begin_change(struct call *call, struct stream *stream)
{
    uint64_t target = call->operation;
    bool is_anonymous =
        call_is(call, DOES_CREATE) && !call_is(call, ON_ATTRIBUTE) && !call->at.path;
    bool on_file = call->operation == OPERATION_FILE_FLUSH ||
                   call->operation == OPERATION_FILE_REOPEN ||
                   call->operation == OPERATION_FILE_SET_ATOMICITY;

    clear_texts();
    if (is_anonymous) {
        label_next_anonymous(&current.object, call->handle->file->file,
                             operations[call->operation].opens);

    } else if (!on_file) {
        char buffer[LONGEST_ATTRIBUTE];
        const char *attribute = call_attribute_name(call, buffer);
        text_add(&current.attribute, attribute ? attribute : "");
        call_attribute(&current.object, call);
        target = hash_target(hash_string(target, text_string(&current.object)), &call->at);
        call_object(&current.owner, call);
        text_add(&current.object, text_string(&current.owner));
    }
    uint64_t details = arguments_describe(&current.arguments, call);
    /* A stand-in for a missing name is this process's own, so ranks cannot be compared by it. A
     * value's digest says more than its words. */
    const char *words = text_string(&current.arguments);
    bool writes_attribute = call->operation == OPERATION_ATTRIBUTE_WRITE;
    bool words_count = !writes_attribute && !arguments_use_stand_in(call);
    bool is_named = !is_anonymous && !on_file && handle_has_path(call->handle, call->at.path);
    uint64_t kind = hash_path(call->operation, is_named ? text_string(&current.object) : "");
    words = words_count ? words : "";
    enter(call, stream,
          (struct step){kind, hash_path(hash_mix(kind, details), words),
                        hash_path(hash_mix(target, details), words),
                        writes_attribute ? ROLE_ATTRIBUTE_WRITE : ROLE_OTHER});
}

static struct file_state *state_of(const struct handle *handle)
{
    return file_state(&collective_calls_checker, handle->file);
}

struct stream *stream_of(const struct handle *handle)
{
    return is_inherited(handle->file->generation) ? NULL : state_of(handle)->stream;
}

/* Through MPI-IO, opening a dataset gives it its storage if it has none. */
ASIDE static void begin_dataset_open(struct call *call, struct stream *stream)
{
    haddr_t address =
        open_would_allocate(call->at.object, call->at.type, call->at.path, call->data);
    uint64_t kind = hash_mix(OPERATION_DATASET_OPEN, address);

    if (!address)
        return;
    clear_texts();
    if (call->at.path)
        call_object(&current.object, call);
    text_add(&current.arguments, "which allocates the dataset's storage");
    enter(call, stream, (struct step){kind, kind, kind, ROLE_ALLOCATING_OPEN});
}

/* H5Rcreate stores a region in the file's heap. The connector sees only its look-up. */
ASIDE static void begin_region(struct call *call, struct stream *stream)
{
    struct space region;
    bool is_valid = space_read(&region, space_of_id(next_region));

    next_region = 0;
    if (!is_valid)
        return;
    clear_texts();
    call_object(&current.object, call);
    text_format(&current.arguments, "a region of %llu element%s", (unsigned long long)region.count,
                plural(region.count));
    uint64_t kind = hash_mix(call->operation, 0), signature = hash_mix(kind, region.count);
    if (region.count && space_read_bounds(&region))
        signature = hash_bytes(hash_bytes(signature, region.low, region.ndims * sizeof(extent_t)),
                               region.high, region.ndims * sizeof(extent_t));
    enter(call, stream, (struct step){kind, signature, signature, ROLE_OTHER});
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
    if (stream) {
        uint64_t kind = hash_string(call->operation, api);
        clear_texts();
        text_add(&current.arguments, "which duplicates the communicator");
        enter(call, stream, (struct step){kind, kind, kind, ROLE_COMMUNICATOR_COPY});
    }
    ranks_free(&members);
}

/* The upper half of one of MPICH's handles is noise, and the lower tells Open MPI's apart. */
static uint64_t channel_key(uintptr_t communicator)
{
    return hash_mix(0, (uint32_t)communicator);
}

/* Ranks must agree on what is read, but may ask for it through different functions. */
ASIDE static void begin_broadcast(struct call *call)
{
    const struct channel *channel =
        table_find(channels, channel_key(*(const uintptr_t *)call->data));

    if (!channel || !channel->stream)
        return;
    uint64_t kind = hash_mix(call->operation, context_object());
    clear_texts();
    if (local_call)
        call_subject(&current.object, local_call);
    text_add(&current.arguments, "a collective metadata read");
    current.file = channel->file;
    enter(call, channel->stream, (struct step){kind, kind, kind, ROLE_METADATA_READ});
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
    uint64_t kind = hash_mix(call->operation, next_transfer.datasets);
    size_t others = next_transfer.count - 1;

    clear_texts();
    text_add(&current.object, handle_name(call->handle));

    text_add(&current.arguments, "collective");
    if (others)
        text_format(&current.arguments, ", with %zu more dataset%s", others, plural(others));
    enter(call, stream, (struct step){kind, kind, kind, ROLE_TRANSFER});
}

static enum verdict add_dataset(struct transfer *transfer, struct findings *out)
{
    (void)out;
    next_transfer.datasets =
        hash_mix(transfer->index ? next_transfer.datasets : 0, transfer->handle->address);
    next_transfer.count = transfer->count;
    return VERDICT_FORWARD;
}

static void before(struct call *call, struct findings *out)
{
    (void)out;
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
    struct step step = described((struct step){0});
    step_format(out, &step);
    text_format(out, " in %s", current.file);
    *site = current.site;
    return current.serial;
}
