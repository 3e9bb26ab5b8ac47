/* Hooks for datasets, other than transfers. */
#ifndef H5SAN_HOOKS_VOL_DATASETS_H
#define H5SAN_HOOKS_VOL_DATASETS_H

#include "runtime/envelope.h"

/* Fills its slots of the connector's class. */
void hook_datasets(H5VL_class_t *class);

#endif
