/* The HDF5 that this process runs on. h5san is not linked to it: every public function is looked up
 * in the library that loaded us. Code under h5san's lock calls them through hdf5/guard.h. */
#ifndef H5SAN_HDF5_BINDING_H
#define H5SAN_HDF5_BINDING_H

#include "process/host.h"

#include <hdf5.h>

/* H5F_ACC_RDWR, H5F_ACC_EXCL and the two of SWMR, whose macros call HDF5. */
enum {
    FILE_FLAG_WRITE = 0x1,
    FILE_FLAG_EXCLUSIVE = 0x4,
    FILE_FLAG_SWMR_WRITE = 0x20,
    FILE_FLAG_SWMR_READ = 0x40
};

struct hdf5 {
#define PUBLIC(name) __typeof__(H5##name) *name;
#define DECLARED(result, name, parameters, required) result(*name) parameters;
#define VARIABLE(name) const hid_t *name;
#include "hdf5/binding.def"
    unsigned major, minor, release;
};

extern struct hdf5 binding;

/* H5P_DATASET_XFER_DEFAULT, whose macro calls HDF5. */
#define DEFAULT_TRANSFER (*binding.P_LST_DATASET_XFER_ID_g)

/* The native connector's class, for forwarding. */
extern const H5VL_class_t *native;

enum binding {
    BINDING_CHECKED,
    BINDING_FURTHER,   /* it could be checked, but this instance has its host */
    BINDING_UNCHECKED, /* h5san can only forward for this library */
    BINDING_NONE       /* not even that */
};

/* Looks at the HDF5 that the code at `address` belongs to or was linked with. The first one that
 * h5san can check becomes the host. `found` gets its native class; `why` gets the reason for any
 * result but BINDING_CHECKED. The library's error stack stays as it is. */
enum binding library_bind(const void *address, const H5VL_class_t **found, struct text *why);

/* An address in the HDF5 that the code at `address` belongs to or was linked with, or NULL. */
const void *library_used_at(const void *address);

/* Whether the module has an HDF5 linked into it, and does not just use one. */
bool library_is_within(const struct module *module);

/* Initialises that HDF5 if it is not running, as any first call of the program's would. */
void library_start(const void *address);

#endif
