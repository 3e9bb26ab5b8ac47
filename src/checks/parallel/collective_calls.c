#include "checks/parallel/collective_calls.h"

#include "checks/parallel/arguments.h"
#include "runtime/call_names.h"

#include <limits.h>

extern const struct checker collective_calls_checker;

static size_t shared_files;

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
    current.api = call_api(call);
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
    bool on_file =
        call->operation == OPERATION_FILE_FLUSH || call->operation == OPERATION_FILE_REOPEN;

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

static struct stream **stream_slot(const struct handle *handle)
{
    return file_state(&collective_calls_checker, handle->file);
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
    if (!call->handle)
        return;
    struct stream *stream =
        is_inherited(call->handle->file->generation) ? NULL : *stream_slot(call->handle);
    if (stream && next_transfer.count)
        begin_transfer(call, stream);
    else if (stream && call_is(call, DOES_CLOSE))
        begin_close(call, stream);
    /* On a read-only file a change fails, and a flush does nothing, without a message. */
    else if (stream && call_is(call, IS_COLLECTIVE) && call->handle->file->writable &&
             !changes_nothing(call))
        begin_change(call, stream);
    next_transfer.count = 0;
}

ASIDE static void end(struct call *call)
{
    if (call_is(call, OPENS_FILE) && call->opened && !handle_is_spare(call->opened) &&
        !*stream_slot(call->opened))
        *stream_slot(call->opened) = current.stream;
    else if (call_is(call, OPENS_FILE | DOES_CLOSE))
        shared_files--;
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
    if (RARELY(current.call == call))
        end(call);
}

const struct checker collective_calls_checker = {
    OPENS_FILE | USES_MPI,          TRANSFER_COLLECTIVE, .file_state = sizeof(void *),
    .before_transfer = add_dataset, .before = before,    .after = after};

struct stream *collective_stream(const struct call *call)
{
    return current.call == call ? current.stream : NULL;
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
