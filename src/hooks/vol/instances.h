/* One loaded instance of libh5san for each HDF5 in the process. The first is the file that HDF5
 * and programs load; it loads the others from a copy in memory, and passes their calls on. */
#ifndef H5SAN_HOOKS_VOL_INSTANCES_H
#define H5SAN_HOOKS_VOL_INSTANCES_H

#include "hdf5/guard.h"
#include "process/siblings.h"

/* The ways into an instance. All are of one build. */
struct instance {
    void (*join)(struct siblings *first, unsigned index);
    const H5VL_class_t *(*connector_for)(const void *address, bool quiet);
    const struct host *host;
    const struct hdf5 *binding;
    void (*guard_enter)(struct guard *guard);
    void (*guard_leave)(const struct guard *guard);
    const struct services *services; /* they answer for this instance alone */
};

extern const struct instance own_instance;

/* For an index below siblings_count(). NULL if that one is not loaded. */
const struct instance *instance_at(unsigned index);

/* The one whose HDF5 holds that address, or NULL. */
const struct instance *instance_hosting(const void *address);

/* A new one, with no HDF5 yet. Otherwise NULL, and `why` gets the reason. */
const struct instance *instance_load(struct text *why);

#endif
