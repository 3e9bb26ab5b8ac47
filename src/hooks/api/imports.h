/* Notices when Python loads an extension, such as mpi4py. A rank may call it, and wait there for
 * ever, without another HDF5 call at which it would be found. */
#ifndef H5SAN_HOOKS_API_IMPORTS_H
#define H5SAN_HOOKS_API_IMPORTS_H

#include <stdint.h>

/* From now on, each one runs `site_on_new_code`. Returns 0 or an errno. Needs the lock. */
int imports_watch(uint64_t loads);

#endif
