/* What HDF5's error stack says about the call that has just failed. */
#ifndef H5SAN_HDF5_ERROR_STACK_H
#define H5SAN_HDF5_ERROR_STACK_H

#include "hdf5/facts.h"
#include "hdf5/file_reads.h"

enum {
    FAILURE_FRAMES = 16,
    FAILURE_TEXT = 512
};

struct failure {
    char frames[FAILURE_FRAMES][FAILURE_TEXT]; /* descriptions, the deepest first */
    size_t depth;
    uint64_t route;            /* a hash of the lines of HDF5 that it came through */
    bool is_printed;           /* by HDF5 itself */
    bool is_damage;            /* some of the file's metadata could not be loaded */
    bool is_bad_chunk;         /* a filter that is installed has rejected what was read */
    int system_error;          /* the errno that a frame quotes, or 0 */
    struct file_read reads[2]; /* latest_reads, before h5san looks around */
};

/* Leaves the stack as it is. */
void failure_read(struct failure *failure);

struct failure_signature {
    uint64_t route; /* 0 if there is no error, or no quick way to tell */
    uint64_t words; /* a hash of the deepest description */
    bool is_printed;
};

/* Enough to know a failure again. It makes no public call, so it needs no lock of HDF5's. */
struct failure_signature failure_sign(void);

void failure_copy(struct failure *to, const struct failure *from);

/* The deepest description that contains `phrase` outside quoted names, ignoring case, or NULL. */
const char *failure_mentions(const struct failure *failure, const char *phrase);

/* The same for the first of `phrases` that is mentioned. They end with NULL. */
const char *failure_mentions_any(const struct failure *failure, const char *const phrases[]);

/* The deepest description. */
const char *failure_cause(const struct failure *failure);

#endif
