/* Sends the allocations of HDF5 and MPI, dozens in each transfer, along the preload's short way. */
#ifndef H5SAN_HOOKS_API_ALLOCATIONS_H
#define H5SAN_HOOKS_API_ALLOCATIONS_H

#include <stdint.h>

void allocations_redirect(uint64_t loads);

#endif
