/* The bytes of a file that HDF5 could not decode: where they lie, and whether they are zeros. */
#ifndef H5SAN_CHECKS_CONTENTS_DAMAGED_BYTES_H
#define H5SAN_CHECKS_CONTENTS_DAMAGED_BYTES_H

#include "runtime/call.h"

struct damaged_bytes {
    uint64_t offset, size; /* from the file's first byte; the size is 0 if they are unknown */
    bool is_metadata;
};

/* What HDF5 read last, if that was from the call's file. It reads some metadata in two steps, of
 * which the first takes `first_step` bytes; pass 0 for anything else. */
struct damaged_bytes bytes_last_read(const struct call *call, uint64_t first_step);

/* The offset of an address in the call's file, which counts from the end of the user block. */
uint64_t offset_of_address(const struct call *call, haddr_t address);

/* Adds their place, the zeros among them, and the fix. */
void damaged_bytes_note(struct finding *finding, const struct call *call,
                        const struct damaged_bytes *bytes);

#endif
