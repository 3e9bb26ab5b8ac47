/* The library that h5san checks, as the loader knows it. hdf5/binding.c says which one that is. */
#ifndef H5SAN_PROCESS_HOST_H
#define H5SAN_PROCESS_HOST_H

#include "process/module.h"

extern struct host {
    void *handle; /* for dlsym, which also finds what the library needs, such as MPI */
    struct module module;
} host;

static inline bool host_contains(const void *address)
{
    return module_contains(&host.module, address);
}

static inline bool host_is(const struct module *module)
{
    return module->start == host.module.start;
}

/* The variable that `library` uses under that name, or NULL. `function` is any that is defined
 * beside it. */
void *variable_of(void *library, const char *name, const char *function);

#endif
