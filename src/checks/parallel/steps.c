#include "checks/parallel/steps.h"

#include "checks/parallel/arguments.h"
#include "runtime/call_names.h"

static struct {
    struct text object, owner, attribute, arguments;
} latest;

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

static void clear_texts(void)
{
    text_clear(&latest.object);
    text_clear(&latest.owner);
    text_clear(&latest.attribute);
    text_clear(&latest.arguments);
}

/* Adds the words to a step that has its hashes. */
static struct step described(struct step step)
{
    if (latest.object.failed || latest.arguments.failed)
        out_of_memory();
    step.object = text_string(&latest.object);
    step.owner = text_string(&latest.owner);
    step.attribute = text_string(&latest.attribute);
    step.arguments = text_string(&latest.arguments);
    return step;
}

struct step step_of_open(struct call *call, const char *path)
{
    uint64_t kind = hash_path(call->operation, path);

    clear_texts();
    text_add(&latest.object, path);
    uint64_t details = arguments_describe(&latest.arguments, call);
    uint64_t signature = hash_string(hash_mix(kind, details), text_string(&latest.arguments));
    return described((struct step){kind, signature, signature, ROLE_OPEN});
}

struct step step_of_close(const struct call *call)
{
    uint64_t kind = hash_mix(OPERATION_FILE_CLOSE, 0);

    clear_texts();
    if (call->site && !call->site->api && !call->site->stacked)
        text_add(&latest.arguments, "by HDF5 itself, in MPI_Finalize or at exit");
    else if (call->operation == OPERATION_FILE_CLOSE && call->site && call->site->in_python)
        text_add(&latest.arguments, "by close(), the end of a `with` block, or garbage collection");
    else if (string_compare(call_api(call), "H5Fclose") != 0)
        text_add(&latest.arguments, "which closes the file");
    return described((struct step){kind, kind, kind, ROLE_CLOSE});
}

/* Where a path leads cannot be learnt without reading the file, so only its start has an address.
 */
static uint64_t hash_target(uint64_t hash, const struct target *target)
{
    const char *path = target->path ? target->path : "";
    const struct handle *start = path[0] == '/' ? NULL : handle_find(target->object);

    return hash_path(hash_mix(hash, start ? start->address : HADDR_UNDEF), path);
}

struct step step_of_flush(void)
{
    uint64_t kind = hash_mix(OPERATION_FILE_FLUSH, 0);

    clear_texts();
    return described((struct step){kind, kind, kind, ROLE_OTHER});
}

/* Names what the call changes. The step has only its `kind`, and in `by_address` the same by
 * address. */
ASIDE static struct step subject_of(struct call *call)
{
    uint64_t target = call->operation;
    bool is_anonymous =
        call_is(call, DOES_CREATE) && !call_is(call, ON_ATTRIBUTE) && !call->at.path;
    bool on_file =
        call->operation == OPERATION_FILE_REOPEN || call->operation == OPERATION_FILE_SET_ATOMICITY;

    clear_texts();
    if (is_anonymous) {
        label_next_anonymous(&latest.object, call->handle->file->file,
                             operations[call->operation].opens);
    } else if (!on_file) {
        char buffer[LONGEST_ATTRIBUTE];
        const char *attribute = call_attribute_name(call, buffer);
        if (attribute) {
            text_add(&latest.attribute, attribute);
            attribute_format(&latest.object, attribute);
        }
        target = hash_target(hash_string(target, attribute), &call->at);
        call_object(&latest.owner, call);
        text_append(&latest.object, text_string(&latest.owner), latest.owner.length);
    }
    /* A stand-in for a missing name is this process's own, so ranks cannot be compared by it. */
    bool is_named = !is_anonymous && !on_file && handle_has_path(call->handle, call->at.path);
    return (struct step){hash_path(call->operation, is_named ? text_string(&latest.object) : ""),
                         .by_address = target};
}

struct step step_of_subject(struct call *call)
{
    return described(subject_of(call));
}

struct step step_of_change(struct call *call)
{
    struct step subject = subject_of(call);
    uint64_t details = arguments_describe(&latest.arguments, call);

    if (!arguments_use_stand_in(call))
        details = hash_path(details, text_string(&latest.arguments));
    return described((struct step){subject.kind, hash_mix(subject.kind, details),
                                   hash_mix(subject.by_address, details), ROLE_OTHER});
}

struct step step_of_allocating_open(struct call *call, haddr_t address)
{
    uint64_t kind = hash_mix(OPERATION_DATASET_OPEN, address);

    clear_texts();
    if (call->at.path)
        call_object(&latest.object, call);
    text_add(&latest.arguments, "which allocates the dataset's storage");
    return described((struct step){kind, kind, kind, ROLE_ALLOCATING_OPEN});
}

struct step step_of_region(struct call *call, struct space *region)
{
    clear_texts();
    call_object(&latest.object, call);
    text_format(&latest.arguments, "a region of %llu element%s", (unsigned long long)region->count,
                plural(region->count));
    uint64_t kind = hash_mix(call->operation, 0), signature = hash_mix(kind, region->count);
    if (region->count && space_read_bounds(region))
        signature = hash_bytes(hash_bytes(signature, region->low, region->ndims * sizeof(extent_t)),
                               region->high, region->ndims * sizeof(extent_t));
    return described((struct step){kind, signature, signature, ROLE_OTHER});
}

struct step step_of_communicator_copy(const struct call *call, const char *api)
{
    uint64_t kind = hash_string(call->operation, api);

    clear_texts();
    text_add(&latest.arguments, "which duplicates the communicator");
    return described((struct step){kind, kind, kind, ROLE_COMMUNICATOR_COPY});
}

/* Ranks must agree on what is read, but may ask for it through different functions. */
struct step step_of_broadcast(const struct call *call, const struct call *within)
{
    uint64_t kind = hash_mix(call->operation, context_object());

    clear_texts();
    if (within)
        call_subject(&latest.object, within);
    text_add(&latest.arguments, "a collective metadata read");
    return described((struct step){kind, kind, kind, ROLE_METADATA_READ});
}

struct step step_of_transfer(const struct call *call, uint64_t datasets, size_t count)
{
    uint64_t kind = hash_mix(call->operation, datasets);
    size_t others = count - 1;

    clear_texts();
    text_add(&latest.object, handle_name(call->handle));
    text_add(&latest.arguments, "collective");
    if (others)
        text_format(&latest.arguments, ", with %zu more dataset%s", others, plural(others));
    return described((struct step){kind, kind, kind, ROLE_TRANSFER});
}
