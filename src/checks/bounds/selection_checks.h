/* The checks that selections.c runs on a transfer. `file` is the transfer's file selection. */
#ifndef H5SAN_CHECKS_BOUNDS_SELECTION_CHECKS_H
#define H5SAN_CHECKS_BOUNDS_SELECTION_CHECKS_H

#include "checks/bounds/selection_notes.h"

enum verdict check_file_extent(const struct transfer *transfer, const struct selection *file,
                               struct findings *out);
enum verdict check_dataspace_shape(const struct transfer *transfer, const struct selection *file,
                                   struct findings *out);
enum verdict check_memory_extent(const struct transfer *transfer, struct findings *out);
enum verdict check_selection_count(const struct transfer *transfer, struct findings *out);
COLD enum verdict check_chunk_extent(const struct transfer *transfer, struct findings *out);

#endif
