/* The MPI calls by which HDF5 makes an otherwise local function collective. Whether it makes them
 * depends on a list's driver and on what is cached, so they are watched and not predicted. */
#ifndef H5SAN_HOOKS_API_HDF5_MESSAGES_H
#define H5SAN_HOOKS_API_HDF5_MESSAGES_H

#include "process/slots.h"

extern struct redirection hdf5_messages;

#endif
