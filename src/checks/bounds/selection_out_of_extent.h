/* Run by selections.c. `file` is the transfer's file selection. */
#ifndef H5SAN_CHECKS_BOUNDS_SELECTION_OUT_OF_EXTENT_H
#define H5SAN_CHECKS_BOUNDS_SELECTION_OUT_OF_EXTENT_H

#include "checks/bounds/selection_notes.h"

enum verdict check_file_extent(const struct transfer *transfer, const struct selection *file,
                               struct findings *out);
enum verdict check_memory_extent(const struct transfer *transfer, struct findings *out);
COLD enum verdict check_chunk_extent(const struct transfer *transfer, struct findings *out);

#endif
