#include "process/host.h"

#include <dlfcn.h>

struct host host;

/* A program that names a library's variable holds the copy that the library then uses. But the
 * global name may belong to another HDF5 or MPI in the process. */
void *variable_of(void *library, const char *name, const char *function)
{
    void *global = dlsym(RTLD_DEFAULT, function) == dlsym(library, function)
                       ? dlsym(RTLD_DEFAULT, name)
                       : NULL;

    return global ? global : dlsym(library, name);
}
