/* The program's buffer in a read or write of a dataset, an attribute or a direct chunk. */
#ifndef H5SAN_CHECKS_BUFFERS_BUFFER_H
#define H5SAN_CHECKS_BUFFERS_BUFFER_H

#include "runtime/call.h"

struct buffer {
    struct call *call;
    const struct transfer *transfer; /* NULL for an attribute */
    enum direction direction;        /* a read writes to the buffer */
    const char *pointer;
    hid_t type; /* in memory; negative for a direct chunk, whose elements are bytes */
    size_t element_size;
    uint64_t elements;             /* never 0 */
    const struct space *selection; /* NULL if the elements lie side by side from `pointer` on */
    uint64_t first, end;           /* in bytes from `pointer`; none outside these is touched */
};

/* Each returns what should become of the call. They are listed in buffer_checks.def. */
#define BUFFER_CHECK(name) enum verdict name(const struct buffer *, struct findings *);
#include "checks/buffers/buffer_checks.def"
#undef BUFFER_CHECK

#endif
