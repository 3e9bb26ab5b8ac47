/* Keeps the record saying which blocking MPI call this rank is in, and what that call needs of
 * other ranks. HDF5's own calls are kept apart: they tell for whom an HDF5 call waits. */
#ifndef H5SAN_CHECKS_PARALLEL_MPI_WAITS_H
#define H5SAN_CHECKS_PARALLEL_MPI_WAITS_H

#include "checks/parallel/mpi_call.h"

/* These take h5san's lock. The second is called only if the first returns true. */
bool mpi_call_begin(struct mpi_call *call);
void mpi_call_end(struct mpi_call *call, bool succeeded);

/* Before a communicator is freed, also from within another call. */
void mpi_communicator_goes(const void *handle);

/* Whether all of HDF5's own calls come here. */
extern bool mpi_waits_see_hdf5;

#endif
