/* The library that `h5san run` preloads. Every process of the command has it, so it needs only the
 * C library, and does nothing that a process without HDF5 could trip over. */
#ifndef H5SAN_HOOKS_PRELOAD_PRELOAD_H
#define H5SAN_HOOKS_PRELOAD_PRELOAD_H

#include "base/plugin_path.h"

#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

#endif
