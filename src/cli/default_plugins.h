/* netCDF's default filter folders, as far as they can be known before a program starts. The
 * connector adds those of the libraries that it finds in the process, but NCZarr and a second copy
 * of HDF5 learn of folders only from the variable. */
#ifndef H5SAN_CLI_DEFAULT_PLUGINS_H
#define H5SAN_CLI_DEFAULT_PLUGINS_H

#include "cli/cli.h"

/* Appends the folders that setting HDF5_PLUGIN_PATH would hide, each after a colon. */
void default_plugin_folders(struct text *out);

#endif
