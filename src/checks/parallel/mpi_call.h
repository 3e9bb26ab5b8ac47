/* A call of one of MPI's functions that communicate, as hooks/api/mpi_calls.c sees it. */
#ifndef H5SAN_CHECKS_PARALLEL_MPI_CALL_H
#define H5SAN_CHECKS_PARALLEL_MPI_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum mpi_kind {
    /* These block. */
    MPI_KIND_BARRIER,   /* needs all members, and moves no data of the program's */
    MPI_KIND_ALL,       /* needs all members' data */
    MPI_KIND_FROM_ROOT, /* the others need the root's data */
    MPI_KIND_TO_ROOT,   /* the root needs all members' data */
    MPI_KIND_SEND,
    MPI_KIND_SYNCHRONOUS_SEND,
    MPI_KIND_RECEIVE,
    MPI_KIND_EXCHANGE,
    MPI_KIND_WAIT,
    MPI_KIND_BLOCK, /* for whom is not known */
    /* These do not. */
    MPI_KIND_START_SEND,
    MPI_KIND_START_SYNCHRONOUS_SEND,
    MPI_KIND_START_RECEIVE,
    MPI_KIND_TEST,
    MPI_KIND_FREE_REQUEST,
    MPI_KIND_FREE_COMMUNICATOR,
    MPI_KIND_UNFOLLOWED, /* starts a send or a receive whose end is not seen */
    MPI_KIND_FINALIZE,   /* its callbacks may make calls of the program's */
    MPI_KIND_OTHER
};

struct mpi_function {
    const char *name;
    enum mpi_kind kind;
    /* Which arguments these are, from 1; 0 for none. A datatype follows its count. */
    unsigned char communicator, peer, count, source, requests;
};

enum {
    FEW_AWAITED = 16
};

/* A call's requests as they were before it, since it resets those that it completes. An item is
 * NULL for one that is not followed. */
struct awaited {
    struct request **items, *few[FEW_AWAITED];
    size_t count;
};

/* Its address goes only to code that is inlined, so that `function` can be a constant there. */
struct mpi_call {
    const struct mpi_function *function;
    unsigned hook;
    bool by_hdf5;
    const uint64_t *words; /* the arguments; a narrow one has noise in its upper half */
    struct awaited *awaited;
    bool is_shown; /* in the record */
};

static inline uint64_t mpi_word(const struct mpi_call *call, unsigned argument)
{
    return call->words[argument - 1];
}

static inline const void *mpi_pointer(const struct mpi_call *call, unsigned argument)
{
    return (const void *)(uintptr_t)mpi_word(call, argument); // NOLINT(performance-no-int-to-ptr)
}

#endif
