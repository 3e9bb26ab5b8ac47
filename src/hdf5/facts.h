/* What a hook may ask about the program's objects, and what asking costs.
 *
 * Each question has two answers. The folder `private` reads HDF5's internals, in a few dozen
 * instructions. facts_public.c uses the public interface, at 1,200 or more, and is taken wherever
 * the internals are not those that h5san knows.
 *
 * Unless its comment says otherwise, a question does no I/O, sends no MPI message, calls none of
 * the program's callbacks and leaves the metadata cache as it is. An id or a `source` in an answer
 * is not the caller's to close, and lasts until h5san's lock is released. */
#ifndef H5SAN_HDF5_FACTS_H
#define H5SAN_HDF5_FACTS_H

#include "base/words.h"
#include "hdf5/guard.h"
#include "model/ledger.h"
#include "model/ranks.h"
#include "model/region.h"

extern bool uses_internals;

/* Why it does not, once that is so. */
extern struct text why_public;

struct identity {
    unsigned long file; /* the same for all handles to one open file, and never used again */
    haddr_t address;    /* for an attribute, its owner's; undefined for a file */
};

/* A native token is the address, lowest byte first. */
static inline struct identity identity_in(const H5O_info2_t *info)
{
    struct identity identity = {info->fileno, 0};

    for (size_t i = sizeof identity.address; i-- > 0;)
        identity.address = identity.address << 8 | info->token.__data[i];
    return identity;
}

struct file_facts {
    const char *name, *folder;
    bool writable, uses_mpi;
};

/* A dataspace's shape and the outline of its selection. */
struct space {
    uintptr_t source; /* 0 for H5S_BLOCK */
    unsigned ndims;
    enum selection_kind kind;
    bool accepted;  /* HDF5's own check of the selection passes */
    uint64_t count; /* selected elements */
    extent_t dimensions[MAX_DIMS];
    extent_t low[MAX_DIMS], high[MAX_DIMS]; /* inclusive, offset applied; set only if `bounded` */
    bool bounded;
};

enum {
    RUNS_AT_ONCE = 256
};

/* Gets that many runs of consecutive elements, at most. Returns false to end the walk. */
typedef bool runs_visitor(void *context, const hsize_t *offsets, const size_t *lengths,
                          size_t runs);

/* What H5Pset_type_conv_cb sets. */
struct conversion_callback {
    H5T_conv_except_func_t function;
    void *data;
};

static inline enum selection_kind selection_kind_of(H5S_sel_type type)
{
    return type == H5S_SEL_HYPERSLABS ? SELECTION_HYPERSLAB
           : type == H5S_SEL_ALL      ? SELECTION_ALL
           : type == H5S_SEL_POINTS   ? SELECTION_POINTS
                                      : SELECTION_NONE;
}

/* HDF5 stores nothing in that one, and its transfers are independent. */
static inline bool is_default_list(hid_t transfer_list)
{
    return transfer_list == DEFAULT_TRANSFER || transfer_list == H5P_DEFAULT;
}

#define QUESTION(result, name, parameters, arguments)                                              \
    result private_##name parameters;                                                              \
    ASIDE result public_##name parameters;                                                         \
    static inline result name parameters                                                           \
    {                                                                                              \
        return RARELY(!uses_internals) ? public_##name arguments : private_##name arguments;       \
    }
#include "hdf5/facts.def"
#undef QUESTION

#endif
