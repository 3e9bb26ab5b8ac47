/* The HDF5 that this process runs on. h5san is not linked to it: every function is looked up in
 * the library that loaded us, and called as h5.Sclose(...). */
#ifndef H5SAN_HDF5_BINDING_H
#define H5SAN_HDF5_BINDING_H

#include "process/module.h"

#include <hdf5.h>

/* H5F_ACC_RDWR and H5F_ACC_EXCL, whose macros call HDF5. */
enum {
    FILE_FLAG_WRITE = 0x1,
    FILE_FLAG_EXCLUSIVE = 0x4
};

struct hdf5 {
#define PUBLIC(name) __typeof__(H5##name) *name;
#define DECLARED(result, name, parameters, required) result(*name) parameters;
#define VARIABLE(name) const hid_t *name;
#include "hdf5/binding.def"
    unsigned major, minor, release;
};

extern struct hdf5 h5;

/* H5P_DATASET_XFER_DEFAULT, whose macro calls HDF5. */
#define DEFAULT_TRANSFER (*h5.P_LST_DATASET_XFER_ID_g)

/* The native connector's class. */
extern const H5VL_class_t *native;

enum binding {
    BINDING_CHECKED,
    BINDING_UNCHECKED, /* h5san can only forward for this library */
    BINDING_NONE       /* not even that */
};

/* Looks at the HDF5 that the code at `address` belongs to or was linked with. The first one that
 * h5san can check becomes the host. `found` gets its native class; `why` gets the reason for any
 * result but BINDING_CHECKED. The library's error stack stays as it is. */
enum binding library_bind(const void *address, const H5VL_class_t **found, struct text *why);

/* Initialises that HDF5 if it is not running, as any first call of the program's would. */
void library_start(const void *address);

/* A function or variable of the host or of a library that it needs, or NULL. */
void *library_function(const char *name);
void *library_variable(const char *name);

/* address_load, for the same libraries. */
bool library_load(const char *name, void *slot);

/* Whether the module has an HDF5 linked into it, and does not just use one. */
bool library_is_within(const struct module *module);

bool library_contains(const void *address);
const char *library_path(void);

#endif
