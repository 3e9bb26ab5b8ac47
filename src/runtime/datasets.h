/* Each dataset that was read or written, by file and name, for the life of the process.
 *
 * Names move and addresses are used again, so an entry describes one object at a time: two that are
 * open under one name get an entry each, and a later object of that name is described anew. */
#ifndef H5SAN_RUNTIME_DATASETS_H
#define H5SAN_RUNTIME_DATASETS_H

#include "hdf5/space.h"
#include "runtime/objects.h"

struct dataset {
    struct entry entry;
    struct file *file;
    char *name;
    extent_t *chunk; /* a chunk's shape, or NULL */
    size_t element_size;
    H5D_layout_t layout;
    bool filtered;
    uint64_t object;      /* the open file and the address that the facts above were read from */
    uint64_t incarnation; /* that, and which of the objects that have had the address */
    uint32_t handles;     /* that point here */
    uint64_t description; /* a hash of what the record says */
    uint32_t id, generation, opens;
    position dimensions;
    struct row *rows; /* the ledger; the last one used comes first */
    uint64_t last_bytes, last_nanoseconds;
    bool last_failed;
};

/* The dataset behind a handle, described and recorded. NULL if this HDF5 cannot be checked. When
 * there is no room, the result is a spare that lasts until the next call. */
struct dataset *dataset_of(struct handle *handle);

/* The same without describing anything: NULL if the dataset has had no transfer. */
struct dataset *dataset_find(struct handle *handle);
bool dataset_is_spare(const struct dataset *dataset);

/* The extent was changed through this handle. */
void dataset_resized(struct handle *handle);

/* An anonymous object was linked into its file as `name`. */
void object_named(struct handle *handle, const char *name);

/* An address may now hold another dataset: one was created or copied, or HDF5 shut down. */
void datasets_doubt(void);

/* The dataset's fill value as `type`, which the caller frees. NULL if it has none, or if fetching
 * it would read the file or allocate through the program's callbacks. Needs a guard. */
void *dataset_fill_value(void *object, hid_t type);

/* An id for that list, which the caller closes. The first is good for the layout and the filters
 * alone. Needs a guard. */
hid_t dataset_creation_list(void *object);
hid_t dataset_access_list(void *object);

/* HDF5's own id for the stored type: for queries only, never to be closed. */
hid_t dataset_type(void *object);

#endif
