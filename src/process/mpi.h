/* The host's MPI, found at run time. Only local queries are made, never a message, and through the
 * PMPI_ names, so that a profiler does not count them. */
#ifndef H5SAN_PROCESS_MPI_H
#define H5SAN_PROCESS_MPI_H

#include "model/ranks.h"
#include "process/module.h"

/* Whether the MPI under this HDF5 has the binary interface of Open MPI or of MPICH. */
bool mpi_is_known(void);

/* Whether that is false only because another instance of libh5san follows MPI. */
bool mpi_is_taken(void);

/* The process's rank in MPI_COMM_WORLD and its size. False unless a known MPI is running. */
bool mpi_world(int *rank, int *size);

/* Adds a communicator's members, as ranks in MPI_COMM_WORLD. False if they cannot be told. */
bool mpi_members(uintptr_t communicator, struct ranks *members);

/* MPI_COMM_WORLD in place of MPI_COMM_NULL, which is how HDF5 takes it under HDF5_DRIVER=mpio. */
uintptr_t mpi_or_world(uintptr_t communicator);

/* Like mpi_members, for the communicator that an MPI_File was opened on. */
bool mpi_file_members(void *file, struct ranks *members);

/* Has MPI_Finalize call `function` first, through an attribute on MPI_COMM_SELF. MPI must be
 * running. */
void mpi_at_finalize(void (*function)(void));

/* The rest needs a known MPI. */

/* Whether it is MPI's C library or one of its components. */
bool mpi_is_module(const struct module *module);

/* A handle from an argument's register, and from an array. */
uintptr_t mpi_handle(uint64_t word);
uintptr_t mpi_handle_at(const void *handles, size_t index);
bool mpi_is_world(uintptr_t communicator);
bool mpi_is_null_request(uintptr_t request);

/* Whether several threads may be in MPI at once. */
bool mpi_allows_threads(void);

/* 0 if it cannot be told. */
uint64_t mpi_type_size(uint64_t type);

struct communicator {
    int size;
    int *world_ranks; /* the owner's to free; NULL if they are the same */
};

/* Fills a zeroed one. False for an intercommunicator. */
bool mpi_describe(uintptr_t communicator, struct communicator *out);

#endif
