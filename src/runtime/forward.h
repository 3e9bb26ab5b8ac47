/* Hands a read or write to the native connector. */
#ifndef H5SAN_RUNTIME_FORWARD_H
#define H5SAN_RUNTIME_FORWARD_H

#include "runtime/call.h"

/* The arguments of H5Dread_multi or H5Dwrite_multi; a plain call has a count of 1. */
struct batch {
    enum direction direction;
    size_t count;
    void **datasets;
    hid_t *types, *memory_spaces, *file_spaces;
    hid_t transfer_list;
    void **buffers;
    void **request;
};

/* None of these holds h5san's lock. */
herr_t forward(const struct batch *batch);

/* In an API context of its own, so that the transfer list then tells how the call ran. `mode` gets
 * what the context tells before it ends. */
ASIDE herr_t forward_in_context(const struct batch *batch, bool uses_mpi, struct io_mode *mode);

/* Makes the call with nothing selected, so that the other ranks of a collective transfer go on. It
 * fails if HDF5 would have failed the real one for its types or its file. */
herr_t forward_nothing(const struct batch *batch);

#endif
