/* The wrappers of the functions in mpi_functions.def. */
#ifndef H5SAN_HOOKS_API_MPI_CALLS_H
#define H5SAN_HOOKS_API_MPI_CALLS_H

#include <stdint.h>

/* Wraps them in the modules that are new. Returns 0 or an errno. Needs the lock. */
int mpi_calls_redirect(uint64_t loads);

#endif
