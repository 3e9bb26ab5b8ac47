/* Tells what a file that is not HDF5 really is, from its first bytes. */
#ifndef H5SAN_CHECKS_FAILURES_FILE_FORMATS_H
#define H5SAN_CHECKS_FAILURES_FILE_FORMATS_H

#include "model/fix.h"

/* Appends "a gzip archive of 130 bytes", and sets `fix` to what to do. False if `path` is
 * not a regular file that can be read, or is HDF5. */
bool sniff_file(const char *path, struct text *what, enum fix *fix);

#endif
