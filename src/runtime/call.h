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
    DOES_TRANSFER = 256 /* reads or writes values */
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

    /* Set by the envelope. */
    bool watched, failed;
    int saved_errno;
    uint64_t started; /* if it is timed */
    struct site *site;
    struct handle *handle; /* of `at.object`; may be NULL */
    struct handle *opened;
    struct stream *stream;         /* if the call is collective on a shared file */
    const struct failure *failure; /* while a failed call is being explained */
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
    return operations[call->operation].traits & traits;
}

/* The file's name, or NULL. */
static inline const char *call_file(const struct call *call)
{
    if (call->handle)
        return call->handle->file->file->name;
    return call->at.object ? NULL : call->at.path;
}

struct transfer {
    struct call *call;
    enum direction direction;
    enum path path;
    bool collective; /* asked for */
    struct handle *handle;
    struct dataset *dataset; /* NULL if nothing below is known */
    hid_t memory_type, transfer_list;
    const void *buffer;
    struct space stored; /* the dataset's true extent */
    struct space file, memory;
    bool memory_is_file; /* H5S_ALL was passed for memory */
    struct io_mode mode;
    uint64_t converted_bytes; /* that a collective call converts, in all of its datasets */
};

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
