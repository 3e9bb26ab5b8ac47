/* Wrappers for HDF5's public functions. They run outside HDF5's lock. */
#ifndef H5SAN_HOOKS_API_HDF5_CALLS_H
#define H5SAN_HOOKS_API_HDF5_CALLS_H

#include "process/slots.h"

extern struct redirection hdf5_calls;

#endif
