/* Run by selections.c. */
#ifndef H5SAN_CHECKS_BOUNDS_SELECTION_COUNT_MISMATCH_H
#define H5SAN_CHECKS_BOUNDS_SELECTION_COUNT_MISMATCH_H

#include "checks/bounds/selection_notes.h"

enum verdict check_selection_count(const struct transfer *transfer, struct findings *out);

#endif
