/* Run by selections.c. `file` is the transfer's file selection. */
#ifndef H5SAN_CHECKS_BOUNDS_DATASPACE_MISMATCH_H
#define H5SAN_CHECKS_BOUNDS_DATASPACE_MISMATCH_H

#include "checks/bounds/selection_notes.h"

enum verdict check_dataspace_shape(const struct transfer *transfer, const struct selection *file,
                                   struct findings *out);

#endif
