/* Tells whether the program may have ordered two ranks through MPI between two moments. */
#ifndef H5SAN_RUNTIME_MPI_ORDER_H
#define H5SAN_RUNTIME_MPI_ORDER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* These need no lock. The first two grow as a call begins and as it ends. */
extern struct mpi_order {
    /* The program's blocking collectives on MPI_COMM_WORLD, which all ranks count alike. */
    _Atomic uint64_t rounds;
    /* Its other calls that communicate, and HDF5's blocking ones that are in no journal. */
    _Atomic uint64_t messages;
    _Atomic uint64_t modules; /* grows when code is found that could have made some unseen */
    _Atomic bool has_window;  /* through which a rank can learn things without any call */
} mpi_order;

/* Whether all such calls are counted, in the modules found so far; `site_on_new_code` looks for
 * more. It needs the lock. */
extern bool mpi_order_is_trusted;

#endif
