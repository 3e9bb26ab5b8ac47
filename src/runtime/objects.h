/* Side tables of the files and objects that the program has open, keyed by native pointers.
 *
 * Opens and closes do not pair up (references, refreshes and H5Iget_file_id bypass the hooks), so
 * an unknown pointer is adopted when it is first used. The caller holds h5san's lock. */
#ifndef H5SAN_RUNTIME_OBJECTS_H
#define H5SAN_RUNTIME_OBJECTS_H

#include "hdf5/facts.h"
#include "model/ranks.h"
#include "runtime/generation.h"

#define ADDRESS_LABEL_START "(object at address "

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

/* From a file's first open until its last handle is closed. */
struct open_file {
    struct entry entry;
    struct file *file;
    size_t handles, attached; /* the second leaves out those being closed */
    struct stream *stream;    /* if it is shared with other ranks */
    struct file_options options;
    bool writable, uses_mpi;
    bool is_watched;             /* for descriptors that outlive it */
    int opener;                  /* the pid */
    uint64_t unflushed, flushes; /* bytes written since the last of its flushes */
    size_t rank_count;           /* how many ranks share it; 0 if unknown or without MPI-IO */
    struct site *opened_at;
    uint32_t generation;
    struct entry *labels; /* names found for objects that were opened by reference */
};

struct handle {
    struct entry entry;
    void *object;
    H5I_type_t type;
    uint32_t generation;
    struct open_file *file;
    struct site *opened_at;   /* NULL if adopted */
    uint64_t serial, renames; /* the second is objects_renamed when `dataset` was set */
    char *label;              /* stands in for the name of an object that has none */
    struct dataset *dataset;  /* set at the first transfer */
    struct dataset **former;  /* its entries under earlier names */
    size_t former_count;
    uint64_t unflushed, flushes; /* bytes written through it since its file had that many flushes */
    void *sources;     /* what is known of a virtual dataset's sources; freed with the handle */
    void *cache_model; /* see checks/performance/chunk_cache.h; freed with the handle */
    uint64_t open_nanoseconds;
    bool created, had_name, filters_checked, was_used, has_used_chunks;
};

/* Rises whenever a link is moved or deleted, which may give an open object another name. */
extern uint64_t objects_renamed;

/* The handle of a native object, adopted if need be. A file that is new to us gets `options`, or
 * the process's if that is NULL. NULL if the object is in no file, or is unknown and `type` is
 * H5I_BADID. When memory runs out, the result is a spare that lasts until the next call. */
struct handle *handle_of(void *object, H5I_type_t type, const struct file_options *options);

/* The same for an object that was just opened, whose address an earlier one may have had. */
ASIDE struct handle *handle_open(void *object, H5I_type_t type, const struct file_options *options);
struct handle *handle_find(const void *object);
bool handle_is_spare(const struct handle *handle);

/* Closing takes two steps, since HDF5 may close other objects in between. After the first the
 * handle is in no table and its object must not be used. */
void handle_detach(struct handle *handle);
void handle_release(struct handle *handle);

/* Points the handle to that entry, which may be NULL. */
void handle_use_dataset(struct handle *handle, struct dataset *dataset);

/* The object's path; for an attribute, its owner's. Valid until the next HDF5 call. Never NULL. */
const char *handle_name(struct handle *handle);

/* Appends the absolute form of `path`, which is relative to the handle's object. */
void handle_join(struct text *out, struct handle *handle, const char *path);

/* Gives an object that was created without a name its label. */
void handle_label_anonymous(struct handle *handle);
void label_next_anonymous(struct text *out, const struct file *file, H5I_type_t type);
void open_file_free_labels(void *open_file);

/* Append the absolute folder and path of the handle's file. */
void handle_file_folder(struct text *out, const struct handle *handle);
void handle_file_path(struct text *out, const struct handle *handle);

void handle_wrote(struct handle *handle, uint64_t bytes);
uint64_t handle_unflushed(const struct handle *handle);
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
