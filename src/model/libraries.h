/* Tells libraries from the user's own code, by where their files live. */
#ifndef H5SAN_MODEL_LIBRARIES_H
#define H5SAN_MODEL_LIBRARIES_H

#include "model/location.h"

/* For a module or a source file. `option` is the value of `libraries`, or NULL; only it overrules
 * `is_known`. */
bool is_library_path(const char *path, const char *option, bool is_known);

/* Judges a compiled frame, and those that it is inlined into, once their sources are known. */
void libraries_judge(struct location *frame, const char *option);

/* Appends what a user would call the frame's library: "h5py", "highfive", "libnetcdff". */
void library_name(struct text *out, const struct location *frame);

/* The library function that the user's code called on the way to HDF5: the outermost that has a
 * name and is not Cython's own. NULL if there is none. */
const char *library_entry(const struct location *place);

#endif
