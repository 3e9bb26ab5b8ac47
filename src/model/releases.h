/* The HDF5 releases whose internals h5san has been tested against; hdf5/facts.h says why that
 * matters. */
#ifndef H5SAN_MODEL_RELEASES_H
#define H5SAN_MODEL_RELEASES_H

#include <stdbool.h>

#define KNOWN_RELEASES "1.14.0 to 2.2"

static inline bool release_is_known(unsigned major, unsigned minor)
{
    return (major == 1 && minor == 14) || (major == 2 && minor <= 2);
}

#endif
