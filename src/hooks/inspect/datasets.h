/* Reads what a dataset stores, a piece at a time, and records which parts are lost. */
#ifndef H5SAN_HOOKS_INSPECT_DATASETS_H
#define H5SAN_HOOKS_INSPECT_DATASETS_H

#include "hooks/inspect/walk.h"

/* Returns how many chunks it stores. */
uint64_t inspect_dataset(hid_t id);

#endif
