/* What can close an id, and which of these is shutting HDF5 down. */
#ifndef H5SAN_RUNTIME_SHUTDOWN_CAUSE_H
#define H5SAN_RUNTIME_SHUTDOWN_CAUSE_H

#include "process/site.h"

enum closer {
    CLOSER_NONE, /* it is open */
    CLOSER_CALL,
    /* These shut HDF5 down. */
    CLOSER_H5CLOSE,
    CLOSER_MPI_FINALIZE,
    CLOSER_EXIT
};

/* For a checker's `shutdown`. Also tells where. */
enum closer shutdown_cause(struct site **site);

#endif
