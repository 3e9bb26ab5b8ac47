/* Hooks for files. */
#ifndef H5SAN_HOOKS_VOL_FILES_H
#define H5SAN_HOOKS_VOL_FILES_H

#include "runtime/envelope.h"

/* Fills its slots of the connector's class. */
void hook_files(H5VL_class_t *class);

#endif
