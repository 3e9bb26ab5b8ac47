/* What getenv and the functions that start a child share. */
#ifndef H5SAN_HOOKS_PRELOAD_PLUGIN_VARIABLE_H
#define H5SAN_HOOKS_PRELOAD_PLUGIN_VARIABLE_H

#include "hooks/preload/preload.h"

/* This install's plugin folder. */
const char *own_folder(void);

/* Where `environment` has the variable's NAME=VALUE, or else its final NULL. */
size_t environment_find(char *const *environment, const char *name);

/* Stores the function that this library's stands in front of. */
void find_next(const char *name, void *slot);

#endif
