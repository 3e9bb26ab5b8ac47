/* What checks/parallel/mpi_waits.c and its reader agree on. Records hold these numbers. */
#ifndef H5SAN_CHECKS_PARALLEL_WAIT_FORMAT_H
#define H5SAN_CHECKS_PARALLEL_WAIT_FORMAT_H

/* Bits of STATUS_MPI_NEEDS: what must happen before the call can return. None if it is unknown. */
enum {
    NEEDS_ALL = 1,     /* every member enters the call */
    NEEDS_ROOT = 2,    /* the peer enters the call */
    NEEDS_SEND = 4,    /* the peer sends */
    NEEDS_RECEIVE = 8, /* the peer receives */
    ENDS_AT_ONCE = 16, /* once one member has left it, the others soon do */
    MADE_BY_HDF5 = 32
};

/* Bits of STATUS_MPI_DOUBTS: how a rank that waits may still let another go on. */
enum {
    MAY_SEND = 1,
    MAY_RECEIVE = 2,
    MAY_USE_THREADS = 4,
    MAY_CALL_UNSEEN = 8
};

/* The counters of an `mpi_calls` line: the calls of one function among one group of ranks. */
enum {
    TALLY_COUNT,
    TALLY_IS_ALIGNED, /* all members began to count at the same point */
    TALLY_COUNTERS
};

#endif
