/* Three ranks share a file, and each does what its own argument says before they flush it:
 * a list of steps such as "sleep,recv=2". */
#include <hdf5.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGE = 1 << 18
};

static int values[LARGE];
static MPI_Comm pair; /* ranks 2 and 1, in that order */
static MPI_Request requests[4];
static int request_count;
static hid_t dataset, longer;

static void take(const char *step, int peer)
{
    if (strcmp(step, "sleep") == 0)
        sleep(3);
    else if (strcmp(step, "fail") == 0)
        H5Dwrite(dataset, H5T_NATIVE_INT, longer, H5S_ALL, H5P_DEFAULT, values);
    else if (strcmp(step, "barrier") == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    else if (strcmp(step, "pair_sum") == 0)
        MPI_Allreduce(values, values + 1, 1, MPI_INT, MPI_SUM, pair);
    else if (strcmp(step, "pair_recv") == 0)
        MPI_Recv(values, LARGE, MPI_INT, peer, 0, pair, MPI_STATUS_IGNORE);
    else if (strcmp(step, "bcast") == 0)
        MPI_Bcast(values, 1, MPI_INT, peer, MPI_COMM_WORLD);
    else if (strcmp(step, "send") == 0)
        MPI_Send(values, 1, MPI_INT, peer, 0, MPI_COMM_WORLD);
    else if (strcmp(step, "send_large") == 0)
        MPI_Send(values, LARGE, MPI_INT, peer, 0, MPI_COMM_WORLD);
    else if (strcmp(step, "recv") == 0)
        MPI_Recv(values, LARGE, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (strcmp(step, "recv_any") == 0)
        MPI_Recv(values, LARGE, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (strcmp(step, "irecv") == 0)
        MPI_Irecv(values + peer, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[request_count++]);
    else if (strcmp(step, "waitall") == 0)
        // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): an earlier step made them
        MPI_Waitall(request_count, requests, (MPI_Status[4]){0});
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, -rank, &pair);
    /* The ranks begin to count their calls at different points. */
    if (rank == 1)
        H5open();
    MPI_Bcast(values, 1, MPI_INT, 0, MPI_COMM_WORLD);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("waits.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hid_t space = H5Screate_simple(1, (hsize_t[]){2}, NULL);
    longer = H5Screate_simple(1, (hsize_t[]){3}, NULL);
    dataset = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    for (char *step = strtok(argv[1 + rank], ","); step; step = strtok(NULL, ",")) {
        char *peer = strchr(step, '=');
        if (peer)
            *peer++ = '\0';
        take(step, peer ? (int)strtol(peer, NULL, 10) : 0);
    }
    H5Fflush(file, H5F_SCOPE_GLOBAL);
    H5Dclose(dataset);
    H5Sclose(longer);
    H5Sclose(space);
    H5Fclose(file);
    H5Pclose(access);
    MPI_Finalize();
    return 0;
}
