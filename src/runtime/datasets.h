/* Each dataset that was read or written, by file and name, for the life of the process.
 *
 * Names move and addresses are used again, so an entry describes one object at a time: two that are
 * open under one name get an entry each, and a later object of that name is described anew. */
#ifndef H5SAN_RUNTIME_DATASETS_H
#define H5SAN_RUNTIME_DATASETS_H

#include "hdf5/space.h"
#include "runtime/object_names.h"

/* The dataset behind a handle, described and recorded. When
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
 * it would read the file or allocate through the program's callbacks. */
void *dataset_fill_value(void *object, hid_t type);

/* Whether a creation list's fill time is "never". */
bool list_never_fills(hid_t creation_list);

/* An id that lasts until h5san's lock is released. */
hid_t dataset_access_list(void *object);

#endif
