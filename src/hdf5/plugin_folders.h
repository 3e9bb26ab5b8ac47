/* The folders in which the host's HDF5 looks for plugins. */
#ifndef H5SAN_HDF5_PLUGIN_FOLDERS_H
#define H5SAN_HDF5_PLUGIN_FOLDERS_H

#include "base/text.h"

/* Whether HDF5_PLUGIN_PATH is set here for h5san's sake alone. HDF5, netCDF and scripts then pass
 * over their default folders. */
bool plugin_defaults_are_hidden(void);

/* Puts back those of the libraries that are loaded. netCDF resets the list to the variable's when
 * it starts, so this is due before a file is opened too. */
COLD void plugin_defaults_restore(void);

/* For when the environment has loaded h5san: restores the defaults, and in Python takes off the
 * folder that the preload added, since h5py.h5pl edits the list by position. */
void plugin_folders_settle(void);

/* Appends the folders but for h5san's own, separated by commas. */
void plugin_folders_list(struct text *out);

/* NCZarr loads every library on the path itself, and gives up all filters at the first plugin of
 * another kind. If `caller` is in netCDF, this is a filter for it to pass over; else NULL. */
const void *plugin_stand_in_for(const void *caller);

#endif
