/* Retraces where HDF5 looks for the file of an external link or a virtual dataset's source. */
#ifndef H5SAN_HDF5_FILE_SEARCH_H
#define H5SAN_HDF5_FILE_SEARCH_H

#include "base/text.h"

struct file_search {
    const char *name;     /* as stored in the file */
    const char *variable; /* HDF5_EXT_PREFIX or HDF5_VDS_PREFIX */
    const char *prefix;   /* from the access list; may be NULL */
    const char *referrer; /* the absolute path of the file that refers to it */
};

/* If there is such a file, `path` gets it. Otherwise `path` gets the list of places tried. */
bool file_search(const struct file_search *search, struct text *path);

#endif
