/* The walk of `h5san inspect` through one file. It calls HDF5's public functions as a program
 * would, so the usual checks explain whatever fails. It has a child process to itself. */
#ifndef H5SAN_HOOKS_INSPECT_WALK_H
#define H5SAN_HOOKS_INSPECT_WALK_H

#include "record/inspection.h"
#include "runtime/call_findings.h"

/* Beyond hdf5/binding.def, which every checked program pays for. */
#define WALK_FUNCTIONS(F)                                                                          \
    F(Aclose)                                                                                      \
    F(Aexists) F(Aget_space) F(Aget_type) F(Aiterate2) F(Aopen) F(Aread) F(Dchunk_iter)            \
        F(Dget_chunk_index_type) F(Dget_chunk_storage_size) F(Dget_create_plist) F(Dget_space)     \
            F(Dget_storage_size) F(Dget_type) F(Dread) F(Fget_create_plist) F(Fget_filesize)       \
                F(Fget_info2) F(Literate2) F(Oclose) F(Oget_info3) F(Oget_native_info) F(Oopen)    \
                    F(Pget_userblock) F(Pset_cache) F(Pget_external_count) F(Treclaim)

extern struct walk_functions {
#define MEMBER(name) __typeof__(H5##name) *name;
    WALK_FUNCTIONS(MEMBER)
#undef MEMBER
} more;

extern struct walk {
    struct inspection *shared;
    const char *file;
    struct text path;    /* of the present object */
    bool is_repeating;   /* an earlier child has been here */
    bool lacks_filter;   /* the latest failure was for that */
    bool measures_space; /* `used` is wanted, and nothing has escaped it */
    uint64_t used;       /* bytes of the file that are accounted for */
    uint64_t failures;   /* connector_failures when the step began */
} walk;

/* False if the next step is to be left out, since it ended an earlier child. */
bool step_begin(const char *action);

/* Counts a fault, and reports it unless the connector has. */
void step_failed(void);

/* The last place that ended a child, or zeros. */
struct walk_place last_fatal_place(void);

/* Adds to a member of the tally, unless an earlier child has. */
void tally_add(uint64_t *member, uint64_t amount);

/* Ends a part that began with session_enter, and reports its findings. */
void findings_publish(struct findings *findings);

/* Accounts for the variable-length parts of values that were just read, and frees them. */
void values_release(hid_t type, hid_t space, void *values, uint64_t count);

/* Whether values of the type may have such parts. */
bool values_are_variable(hid_t type);

#endif
