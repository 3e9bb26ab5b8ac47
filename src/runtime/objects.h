/* Side tables of the files and objects that the program has open, keyed by native pointers.
 *
 * Opens and closes do not pair up (references, refreshes and H5Iget_file_id bypass the hooks), so
 * an unknown pointer is adopted when it is first used. The caller holds h5san's lock. */
#ifndef H5SAN_RUNTIME_OBJECTS_H
#define H5SAN_RUNTIME_OBJECTS_H

#include "hdf5/facts.h"
#include "runtime/check.h"
#include "runtime/generation.h"

/* The options that belong to a file and not to the process. */
struct file_options {
    bool enforce, query_io_mode;
};

/* A path, for the life of the process, however often it is opened. */
struct file {
    struct entry entry;
    uint32_t id, generation;
    uint32_t opens;
    uint32_t unnamed; /* how many anonymous objects were made in it */
    char *path;       /* absolute, through its folder's real path */
    char name[];      /* as the program first spelled it, unless another file has that name */
};

struct label {
    struct entry entry; /* under an object's address */
    char *name;
};

/* From a file's first open until its last handle is closed. */
struct open_file {
    struct entry entry;
    struct file *file;
    size_t handles, attached; /* the second leaves out those being closed */
    struct file_options options;
    bool writable, uses_mpi;
    int opener;        /* the pid */
    size_t rank_count; /* how many ranks share it; 0 if unknown or without MPI-IO */
    struct site *opened_at;
    uint32_t generation;
    struct entry *labels; /* names found for objects that were opened by reference */
    uint64_t state[];     /* the checkers' */
};

/* What is kept under a file and a name. runtime/dataset_table.c packs each member. */
struct dataset {
    struct entry entry;
    struct file *file;
    char *name;
    extent_t *chunk; /* a chunk's shape and a 0, or NULL */
    size_t element_size;
    H5D_layout_t layout;
    bool filtered, never_filled;
    bool hides_extent;    /* see hdf5/facts.def; its transfers are only forwarded */
    uint64_t object;      /* the open file and the address that the facts above were read from */
    uint64_t incarnation; /* that, and which of the objects that have had the address */
    uint64_t description; /* a hash of what the record says */
    uint64_t cleared_at;  /* the handles_mark when a collapse of its values was ruled out, or 0 */
    uint64_t zeros_since; /* that mark at a brief one's only write, if it was of zeros, or 0 */
    uint32_t handles;     /* that point here */
    uint32_t opens;       /* how many have */
    uint32_t id, generation;
    position dimensions;
    uint32_t holds; /* other pointers to it, which like handles keep it from moving */
    bool is_brief;  /* it came after many others, and gets short lines in the record */
    bool has_shape; /* its line has a fixed `shape`, and no counters for the dimensions */

    /* The ledger. */
    struct row *rows, *last_row, *last_write;
    size_t row_count;
    uint64_t writes; /* calls */
    uint64_t last_bytes, last_nanoseconds;
    bool last_failed, has_written; /* the latter: any bytes */
};

struct handle {
    struct entry entry;
    void *object;
    H5I_type_t type;
    haddr_t address;
    uint32_t generation;
    struct open_file *file;
    struct site *opened_at;   /* NULL if adopted */
    uint64_t serial, renames; /* the second is objects_renamed when `dataset` was set */
    char *label;              /* stands in for the name of an object that has none */
    struct dataset *dataset;  /* set at the first transfer */
    struct dataset **former;  /* its entries under earlier names */
    size_t former_count;
    uint64_t elements; /* ask attribute_elements */
    hid_t own_type;    /* an immutable one for which handle_has_type is true, or 0 */
    bool created, had_name;
    uint64_t state[]; /* the checkers' */
};

/* What a checker keeps with a handle, and with an open file. */
static inline void *object_state(const struct checker *checker, const struct handle *handle)
{
    return (char *)handle->state + object_state_offset(checker);
}

static inline void *file_state(const struct checker *checker, const struct open_file *file)
{
    return (char *)file->state + file_state_offset(checker);
}

/* Rises whenever a link is moved or deleted, which may give an open object another name. */
extern uint64_t objects_renamed;

/* Whether the program has ever mounted one file on another. */
extern bool has_mounted;

/* The handle of a native object, adopted if need be. NULL if the object is in no file, or is
 * unknown and `type` is H5I_BADID. When memory runs out, the result is a spare that lasts until the
 * next call. */
struct handle *handle_of(void *object, H5I_type_t type);

/* The same for an object that was just opened, whose address an earlier one may have had. A file
 * that is new to us takes after `parent`, or else gets `options`. Both may be NULL. */
ASIDE struct handle *handle_open(void *object, H5I_type_t type, struct open_file *parent,
                                 const struct file_options *options);

struct handle *handle_find(const void *object);
bool handle_is_spare(const struct handle *handle);

/* 0 if that cannot be told. */
uint64_t attribute_elements(struct handle *handle);

/* Whether that is the type of the dataset or attribute. */
bool handle_has_type(struct handle *handle, hid_t type);

/* Closing takes two steps, since HDF5 may close other objects in between. After the first the
 * handle is in no table and its object must not be used. */
void handle_detach(struct handle *handle);
void handle_release(struct handle *handle);

/* Points the handle to that entry, which may be NULL. */
void handle_use_dataset(struct handle *handle, struct dataset *dataset);

/* The absolute path of the handle's file. */
static inline const char *handle_file_path(const struct handle *handle)
{
    const struct file *file = handle->file->file;

    return file->path ? file->path : file->name;
}

size_t open_file_count(void);

/* The serial number of the latest handle. */
uint64_t handles_mark(void);

/* Every handle, oldest first: `table_next` goes on from here. */
struct handle *handles_first(void);

/* "dataset", "group" and so on. */
const char *object_kind(H5I_type_t type);

uint32_t file_recorded(struct file *file);

/* HDF5 has shut down, and will use its pointers and file numbers again. */
void objects_forget(void);

#endif
