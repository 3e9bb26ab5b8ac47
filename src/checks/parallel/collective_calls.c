#include "checks/parallel/collective_calls.h"

#include "checks/parallel/arguments.h"
#include "hdf5/guard.h"
#include "process/mpi.h"
#include "runtime/attributes.h"

#include <limits.h>

static size_t shared_files;

static struct {
    struct text object, arguments;
    const char *api, *file;
    struct site *site;
    uint64_t serial;
    bool under_way;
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
    current.under_way = true;
    call->stream = stream;
    struct step step = described(hashes);
    if (current.object.failed || current.arguments.failed)
        out_of_memory();
    journal_add(stream, &step);
    record_status(STATUS_STREAM, stream->id);
    record_status(STATUS_BARRIER, call_is(call, IS_BARRIER | DOES_CLOSE));
}

static void clear_texts(void)
{
    text_clear(&current.object);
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

static void begin_open(struct call *call)
{
    struct ranks members = {0};
    struct text path = {0};
    struct guard guard;
    struct stream *stream = NULL;

    if (mpi_members(peek_listed_communicator(call->access), &members) &&
        ranks_count(&members) > 1) {
        resolve_path(&path, call->at.path);
        stream = stream_for(text_string(&path), call->at.path, &members);
    }
    if (stream) {
        uint64_t kind = hash_path(call->operation, text_string(&path));
        clear_texts();
        text_add(&current.object, text_string(&path));
        guard_enter(&guard);
        uint64_t details = arguments_describe(&current.arguments, call);
        guard_leave(&guard);
        shared_files++;
        uint64_t signature = hash_string(hash_mix(kind, details), text_string(&current.arguments));
        enter(call, stream, (struct step){kind, signature, signature});
    }
    text_free(&path);
    ranks_free(&members);
}

/* Only the close that really closes the file is collective, whichever object's it is. */
static void begin_close(struct call *call, struct stream *stream)
{
    uint64_t kind = hash_mix(OPERATION_FILE_CLOSE, 0);

    if (call->handle->file->attached)
        return;
    clear_texts();
    if (call->site && !call->site->api && !call->site->stacked)
        text_add(&current.arguments, "by HDF5 itself, in MPI_Finalize or at exit");
    else if (string_compare(call_api(call), "H5Fclose") != 0)
        text_add(&current.arguments, "which closes the file");
    enter(call, stream, (struct step){kind, kind, kind});
}

/* HDF5 lets a rank set the extent that a dataset already has on its own. */
static bool changes_nothing(const struct call *call)
{
    struct space extent;

    return call->operation == OPERATION_DATASET_RESIZE && peek_layout_fits(call->at.object) &&
           space_read(&extent, peek_stored(call->at.object)->space) &&
           memcmp(extent.dimensions, call->data, extent.ndims * sizeof(extent_t)) == 0;
}

/* Where a path leads cannot be learnt without reading the file, so only its start has an address.
 */
static uint64_t hash_target(uint64_t hash, const struct target *target)
{
    const char *path = target->path ? target->path : "";
    struct place start = {.address = HADDR_UNDEF};

    if (path[0] != '/')
        peek_place(target->object, target->type, &start);
    return hash_path(hash_mix(hash, start.address), path);
}

static void begin_change(struct call *call, struct stream *stream)
{
    struct guard guard;
    uint64_t target = call->operation;
    bool is_anonymous =
        call_is(call, DOES_CREATE) && !call_is(call, ON_ATTRIBUTE) && !call->at.path;
    bool on_file =
        call->operation == OPERATION_FILE_FLUSH || call->operation == OPERATION_FILE_REOPEN;

    clear_texts();
    guard_enter(&guard);
    if (is_anonymous) {
        label_next_anonymous(&current.object, call->handle->file->file,
                             operations[call->operation].opens);
    } else if (!on_file) {
        call_attribute(&current.object, call);
        target = hash_target(hash_string(target, text_string(&current.object)), &call->at);
        call_object(&current.object, call);
    }
    uint64_t details = arguments_describe(&current.arguments, call);
    guard_leave(&guard);
    /* Labels are numbered by this process alone, and a value's digest says more than its words. */
    const char *words = text_string(&current.arguments);
    bool words_count = call->operation != OPERATION_ATTRIBUTE_WRITE && !strstr(words, LABEL_START);
    const char *object = text_string(&current.object);
    uint64_t kind =
        hash_path(call->operation,
                  strstr(object, LABEL_START) || strstr(object, ADDRESS_LABEL_START) ? "" : object);
    words = words_count ? words : "";
    enter(call, stream,
          (struct step){kind, hash_path(hash_mix(kind, details), words),
                        hash_path(hash_mix(target, details), words)});
}

static struct stream *stream_of(const struct call *call)
{
    const struct open_file *file = call->handle ? call->handle->file : NULL;

    return file && !is_inherited(file->generation) ? file->stream : NULL;
}

void collective_begin(struct call *call)
{
    struct stream *stream = stream_of(call);

    if (!call->at.object && call_is(call, DOES_CREATE | DOES_OPEN) && h5.F_mpi_get_comm)
        begin_open(call);
    else if (stream && call_is(call, DOES_CLOSE))
        begin_close(call, stream);
    /* On a read-only file a change fails, and a flush does nothing, without a message. */
    else if (stream && call_is(call, IS_COLLECTIVE) && call->handle->file->writable &&
             !changes_nothing(call))
        begin_change(call, stream);
}

void collective_begin_transfer(struct call *call, uint64_t datasets, size_t count)
{
    struct stream *stream = stream_of(call);
    uint64_t kind = hash_mix(call->operation, datasets);

    if (!stream)
        return;
    clear_texts();
    text_add(&current.object, handle_name(call->handle));
    text_add(&current.arguments, "collective");
    if (count > 1)
        text_format(&current.arguments, ", with %zu more dataset%s", count - 1, plural(count - 1));
    enter(call, stream, (struct step){kind, kind, kind});
}

void collective_end(struct call *call)
{
    if (call->opened && !call->at.object && !handle_is_spare(call->opened))
        call->opened->file->stream = call->stream;
    else if (!call->at.object || call_is(call, DOES_CLOSE))
        shared_files--;
    current.under_way = false;
    record_status(STATUS_STREAM, 0);
}

size_t shared_file_count(void)
{
    return shared_files;
}

uint64_t collective_current(struct text *out, struct site **site)
{
    if (!current.under_way)
        return 0;
    struct step step = described((struct step){0});
    step_format(out, &step);
    text_format(out, " in %s", current.file);
    *site = current.site;
    return current.serial;
}
