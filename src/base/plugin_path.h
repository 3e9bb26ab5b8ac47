/* The value of HDF5_PLUGIN_PATH, and the defaults that setting it hides. The preload library
 * shares this file, so it uses nothing but the C library.
 *
 * h5san puts its folder first. Where the user has no value, default folders may follow, and the
 * same folder spelt with "/." closes them: OURS, OURS:THEIRS or OURS:DEFAULTS:OURS/. */
#ifndef H5SAN_BASE_PLUGIN_PATH_H
#define H5SAN_BASE_PLUGIN_PATH_H

#include <link.h>
#include <stdbool.h>

#define PLUGIN_VARIABLE "HDF5_PLUGIN_PATH"
#define OWN_PLUGIN_FOLDER "h5san/plugin"
#define END_OF_DEFAULTS OWN_PLUGIN_FOLDER "/."

/* The netCDF4 package uses the folder of this file when the variable is unset. */
#define NETCDF4_BUNDLE "netCDF4/plugins/lib__nczhdf5filters.so"

/* Copies `value` without what any h5san has added. `out` has room for `value`. False if nothing
 * is left, so that the variable would be unset. */
bool plugin_path_of_user(const char *value, char *out);

/* The default folders that were compiled into the loaded libhdf5 or libnetcdf which holds
 * `address`, separated by colons; or NULL. */
const char *plugin_path_built_in(const void *address);

#endif
