/* The communicators in use, each looked up once, and how many collective calls this rank has made
 * among each group of ranks. The caller holds h5san's lock. */
#ifndef H5SAN_CHECKS_PARALLEL_COMMUNICATORS_H
#define H5SAN_CHECKS_PARALLEL_COMMUNICATORS_H

#include "checks/parallel/mpi_call.h"
#include "process/mpi.h"

/* NULL if its members cannot be told, as for an intercommunicator. */
const struct communicator *communicator_of(const struct mpi_call *call);
void communicator_forget(uintptr_t handle);

/* The rank in MPI_COMM_WORLD that an argument names. NO_RANK for any source, or for none. */
int communicator_peer(const struct communicator *communicator, const struct mpi_call *call,
                      unsigned argument);

/* Counts the call if it is collective. Returns the id of its `mpi_calls` line, or 0. */
uint32_t communicator_count(const struct communicator *communicator, const struct mpi_call *call);

/* Whether some calls could not be counted. */
extern bool communicators_overflowed;

/* Ranks start HDF5, and so begin to count, at different points. These ranks have just met, so the
 * groups among them count from here. */
void communicators_align(const struct ranks *met);

#endif
