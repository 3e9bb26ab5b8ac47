/* 3 ranks; correct. Rank 0 is in a collective call while rank 1 waits in MPI_Recv for rank 2, which
 * computes for longer than the time-out. */
#include <hdf5.h>
#include <unistd.h>

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("shared.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    int token = 0;
    if (rank == 2) {
        sleep(4);
        MPI_Send(&token, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    }
    if (rank == 1)
        MPI_Recv(&token, 1, MPI_INT, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    H5Fflush(file, H5F_SCOPE_GLOBAL);
    H5Fclose(file);
    H5Pclose(fapl);
    MPI_Finalize();
}
