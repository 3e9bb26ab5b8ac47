/* What the hooks tell the checks: one HDF5 call, and for a read or write, each dataset's part. */
#ifndef H5SAN_RUNTIME_CALL_H
#define H5SAN_RUNTIME_CALL_H

#include "hdf5/error_stack.h"
#include "model/finding.h"
#include "runtime/datasets.h"

/* What an operation does, as far as shared code needs to know. */
enum {
    DOES_CREATE = 1,
    DOES_OPEN = 2,
    DOES_CLOSE = 4,
    DOES_MODIFY = 8,    /* changes the file */
    DOES_UNLINK = 16,   /* a name may afterwards mean something else */
    IS_COLLECTIVE = 32, /* HDF5 requires every rank of an MPI-IO file to make it */
    IS_BARRIER = 64,    /* no rank leaves it before all have come */
    ON_ATTRIBUTE = 128,
    DOES_TRANSFER = 256, /* reads or writes values */
    DOES_FLUSH = 512,
    OPENS_FILE = 1024, /* or creates it */
    IS_TRACED = 2048,  /* any call, with trace=1 */
    USES_MPI = 4096    /* also of any call on a file that is open through MPI-IO */
};

enum operation {
#define OPERATION(id, api, opens, traits) OPERATION_##id,
#include "runtime/operations.def"
#undef OPERATION
    OPERATION_COUNT
};

struct operation_facts {
    const char *api; /* the usual public function */
    H5I_type_t opens;
    unsigned traits;
};

extern const struct operation_facts operations[OPERATION_COUNT];

/* An object, or a path that starts at it. */
struct target {
    void *object;
    H5I_type_t type;
    const char *path;
};

struct call {
    /* Set by the hook, as far as the operation has them. */
    enum operation operation;
    struct target at;      /* for opening a file: no object, and the file's name as the path */
    struct target source;  /* what is copied, moved or linked to; a soft link has only a path */
    const char *attribute; /* its name */
    const char *text;      /* an attribute's new name, a comment, an external link's file */
    hid_t type_id, space_id, creation, access, link_creation;
    int64_t number; /* a file's flags, an index, a change of reference count */
    const void *data;
    void **request;
    struct public_call *called; /* for OPERATION_PUBLIC, which has nothing else */
    hid_t transfer_list;        /* a check may put another in its place */

    /* Set by the envelope. */
    unsigned traits; /* the operation's */
    bool watched, failed;
    bool is_explained;      /* a check has said beforehand why it is going to fail */
    bool is_likely_handled; /* its failure, so that a long look around would be wasted */
    bool is_refused;        /* a check forbids this read of an attribute */
    bool has_bad_buffer;    /* it is freed or too small, so no check may read it */
    /* An API context caches its transfer list. So a transfer gets a context of its own if a check
     * has changed the list, or if a connector above may make several transfers in one. */
    bool needs_own_context;
    int saved_errno;
    position traced;               /* of its counters in the trace, or 0 */
    uint64_t started, nanoseconds; /* by the steady clock; set once it has been forwarded */
    uint64_t own_nanoseconds;      /* without the calls and callbacks within it */
    uint64_t taken_before;         /* see runtime/timing.h */
    struct site *site;
    struct handle *handle; /* of `at.object`; may be NULL */
    struct handle *opened;
    const struct transfer *transfer; /* its first dataset, while a failed transfer is explained */
    const struct failure *failure;   /* while a failed call is explained */
    struct findings findings;
};

/* The public function that the program called. */
static inline const char *call_api(const struct call *call)
{
    const char *seen = call->site ? call->site->api : NULL;
    bool is_cause = seen && (!call->site->stacked || call->site->moves_data);

    return is_cause ? seen : operations[call->operation].api;
}

static inline bool call_is(const struct call *call, unsigned traits)
{
    return call->traits & traits;
}

/* The file's name, or NULL. */
static inline const char *call_file(const struct call *call)
{
    if (call->handle)
        return call->handle->file->file->name;
    return call->at.object ? NULL : call->at.path;
}

/* One dataset's part in a read or write. */
struct transfer {
    struct call *call;
    size_t index, count; /* among the datasets of the call */
    enum direction direction;
    enum path path;
    bool collective; /* asked for */
    struct handle *handle;
    struct dataset *dataset; /* NULL if nothing below is known */
    struct space stored;     /* the dataset's true extent */

    /* False for direct chunk I/O, and if an id is no dataspace. Nothing is selected then. */
    bool has_selections;
    hid_t memory_type, memory_id, file_id; /* the last two are the dataspaces */
    const void *buffer;
    struct space file, memory;
    bool memory_is_file;   /* H5S_ALL was passed for memory */
    const extent_t *chunk; /* its offset, for direct chunk I/O; else NULL */
    enum verdict verdict;  /* of the checks so far */

    uint64_t bytes;
    /* After the call. */
    uint64_t nanoseconds;
    struct io_mode mode;
};

/* The selection in the buffer. */
static inline const struct space *transfer_memory(const struct transfer *transfer)
{
    return transfer->memory_is_file ? &transfer->file : &transfer->memory;
}

static inline const char *transfer_object(const struct transfer *transfer)
{
    return transfer->dataset->name ? transfer->dataset->name : "(unnamed)";
}

static inline const char *transfer_file(const struct transfer *transfer)
{
    return transfer->handle->file->file->name;
}

/* Whether HDF5 finds elements by their linear offset in the dataspace that was passed. */
static inline bool transfer_is_linear(const struct transfer *transfer)
{
    return transfer->dataset->layout == H5D_CONTIGUOUS || transfer->dataset->layout == H5D_COMPACT;
}

#endif
