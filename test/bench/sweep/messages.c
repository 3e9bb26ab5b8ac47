/* The program's own messages between two ranks, while they share a file. */
#include "sweep.h"

#ifdef H5_HAVE_PARALLEL
static void reduce(void)
{
    MPI_Allreduce(values, values + size, (int)size, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

static void ping_pong(void)
{
    if (!rank)
        MPI_Send(values, (int)size, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(values, (int)size, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank)
        MPI_Send(values, (int)size, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
}

static void send_and_receive(void)
{
    MPI_Sendrecv(values, (int)size, MPI_DOUBLE, !rank, 0, values + size, (int)size, MPI_DOUBLE,
                 !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void broadcast(void)
{
    MPI_Bcast(values, (int)size, MPI_DOUBLE, (int)(number % 2), MPI_COMM_WORLD);
}

static void barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void exchange_many(void)
{
    static MPI_Request requests[1 << 12];

    for (hsize_t i = 0; i < size; i++)
        MPI_Irecv(values + 1 + i, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, requests + i);
    for (hsize_t i = 0; i < size; i++)
        MPI_Isend(values, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, requests + size + i);
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it cannot count the requests
    MPI_Waitall(2 * (int)size, requests, MPI_STATUSES_IGNORE);
}

static void exchange(void)
{
    MPI_Request requests[2];

    MPI_Irecv(values + size, (int)size, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, requests);
    MPI_Isend(values, (int)size, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, requests + 1);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}
#endif

const struct sweep_case message_cases[] = {
#ifdef H5_HAVE_PARALLEL
    {"reduce", "elements", 20, empty_shared, reduce, 100, 0},
    {"exchange", "elements", 20, empty_shared, exchange, 100, 0},
    {"exchange-many", "requests", 20, empty_shared, exchange_many, 100, SHRINKS},
    {"ping-pong", "elements", 20, empty_shared, ping_pong, 100, 0},
    {"send-and-receive", "elements", 20, empty_shared, send_and_receive, 100, 0},
    {"broadcast", "elements", 20, empty_shared, broadcast, 100, 0},
    {"barrier", "elements", 20, empty_shared, barrier, 100, 0},
#endif
    {NULL}};
