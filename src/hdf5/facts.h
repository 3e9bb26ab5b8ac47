/* Reads facts about native objects without a public HDF5 call.
 *
 * A public query costs about 1,200 instructions and clears the error stack, and some have effects
 * that a program can see: H5Dget_space grows a virtual dataset, H5Iget_name searches the whole file
 * for an anonymous object, and either can send MPI messages. These use accessors that every shared
 * libhdf5 exports for its own tests, and the first members of three of its structures. They do no
 * I/O and push no errors. hdf5/binding.c admits only the releases on which that was tested.
 * The caller holds HDF5's lock, as every hook does. */
#ifndef H5SAN_HDF5_FACTS_H
#define H5SAN_HDF5_FACTS_H

#include "hdf5/binding.h"

struct place {
    void *file; /* native */
    haddr_t address;
    const char *name; /* NULL if the object has none; an attribute gives its owner's */
};

bool peek_place(void *object, H5I_type_t type, struct place *place);

struct file_facts {
    unsigned long number; /* the same for all handles to one open file, and never used again */
    const char *name, *folder;
    const char *real_name; /* where the name leads if it is a symbolic link */
    bool writable, uses_mpi;
    bool is_plain; /* its driver keeps it in one file, under its name */
};

void peek_file(void *file, struct file_facts *facts);
uintptr_t peek_communicator(void *file);

/* Whether something that the hooks do not see will keep the object's file open once the object is
 * closed: a mount, a virtual dataset, an id from H5Iget_file_id. */
bool peek_file_outlives(void *object, H5I_type_t type);

/* What all handles to one dataset share. The dataspace is its true current extent. */
struct stored {
    size_t handles;
    bool closing;
    hid_t type_id;
    void *type, *space;
    hid_t creation_list;
};

/* Whether a dataset is laid out as `struct stored` says; ask before trusting peek_stored. */
bool peek_layout_fits(void *dataset);
const struct stored *peek_stored(const void *dataset);
haddr_t peek_dataset_address(const void *dataset);

/* HDF5's own creation list, which is many times cheaper than a copy. For reading the layout and the
 * filters only, and never to be closed. Negative if it cannot be had. Needs a guard. */
hid_t peek_creation_list(const void *dataset);

/* New ids for the type and the extent of the dataset at that address, from its header alone.
 * Opening it would also load what the header points to, and a heap that is loaded attracts the
 * file's next variable-length value. Unlike the rest, this can read the file. Needs a guard. */
void peek_header(void *file, haddr_t address, hid_t *type, hid_t *space);

/* The object behind an id of that type, or NULL. */
void *peek_id(hid_t id, H5I_type_t type);

/* Copies the value of a property that the list's class has. False if `list` is not a list. */
bool peek_property(hid_t list, const char *name, void *value);

/* The communicator in a file access list that selects MPI-IO, or 0. */
uintptr_t peek_listed_communicator(hid_t fapl);

/* The size of an integer, float or enumeration type of up to 8 bytes, which has no padding; else 0.
 */
size_t peek_plain_size(hid_t type);
bool peek_has_variable_length(hid_t type);

/* 0 if it is no datatype. */
size_t peek_type_size(hid_t type);
const void *peek_attribute_type(const void *attribute);

/* False if the types are equal, or of a kind whose conversion loses nothing that h5san looks for.
 */
bool peek_types_may_differ(hid_t memory, const void *stored);

bool peek_is_same_type(hid_t memory, const void *stored);

/* Whether both are one integer or float type, which is quick to tell. */
bool peek_is_same_number(hid_t memory, const void *stored);

/* The predefined native number that equals the type, or a negative id. It cannot change. */
hid_t peek_predefined_twin(hid_t type);

/* Why the transfer that has just returned did not use selection I/O. Releases after 1.14.0 say,
 * unless the transfer list is the default one. */
bool peek_has_selection_causes(void);
uint32_t peek_selection_cause(void);

/* The connector info in a file access list. */
const void *peek_connector_info(hid_t fapl);

#endif
