/* Tells whether the program may have ordered two ranks through MPI between two moments. */
#ifndef H5SAN_RUNTIME_MPI_ORDER_H
#define H5SAN_RUNTIME_MPI_ORDER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Grows as each of the program's calls that communicate begins and ends, and when a module that
 * could have made some unseen is found. HDF5's own calls do not count. It needs no lock. */
extern _Atomic uint64_t mpi_order_count;

/* Whether all such calls are counted, in the modules found so far; `site_on_new_code` looks for
 * more. It needs the lock. */
extern bool mpi_order_is_trusted;

#endif
