/* The way of a read or write: check it, forward or refuse it, and enter it in the ledger. */
#ifndef H5SAN_RUNTIME_TRANSFER_H
#define H5SAN_RUNTIME_TRANSFER_H

#include "runtime/forward.h"

/* H5Dread and H5Dwrite in all their forms. */
herr_t transfer_batch(struct batch *batch);

/* H5Dread_chunk and H5Dwrite_chunk, which arrive as an optional operation. */
struct direct_chunk {
    enum direction direction;
    void *dataset;
    const extent_t *offset;
    const void *buffer;
    uint64_t (*bytes)(const struct direct_chunk *chunk); /* called under h5san's lock */
    H5VL_optional_args_t *arguments;
    hid_t transfer_list;
    void **request;
};

herr_t transfer_chunk(const struct direct_chunk *chunk);

#endif
