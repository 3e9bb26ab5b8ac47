/* A dataset's line in the record. Once there are many, a line leaves out what it shares with the
 * one before it. */
#ifndef H5SAN_RUNTIME_DATASET_LINE_H
#define H5SAN_RUNTIME_DATASET_LINE_H

#include "hdf5/space.h"
#include "runtime/objects.h"

/* Writes the line of the handle's dataset, unless the record already says the same. */
void dataset_line_write(struct dataset *dataset, const struct handle *handle,
                        const struct space *extent, const char *filters);

/* Changes the extent in a line that has no fixed `shape`. */
void dataset_line_resize(const struct dataset *dataset, const struct space *extent);

bool dataset_line_is_latest(const struct dataset *dataset);

#endif
