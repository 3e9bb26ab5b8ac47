/* Hands a read or write to the native connector, and finds out how it ran. */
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
    /* An API context caches its transfer list. So the call gets a context of its own if the list
     * has a callback of ours, or if a connector above may make several transfers in one. */
    bool needs_own_context;
};

herr_t forward(const struct batch *batch);

/* Also asks HDF5 for the mode and causes of this very call. Only an MPI-IO file has a mode. */
herr_t forward_and_query(const struct batch *batch, bool uses_mpi, struct io_mode *mode);

/* Makes the call with nothing selected, so that the other ranks of a collective transfer go on. It
 * fails if HDF5 would have failed the real one for its types or its file. */
herr_t forward_nothing(const struct batch *batch);

bool is_default_list(hid_t transfer_list);
bool asks_for_collective(hid_t transfer_list);

#endif
