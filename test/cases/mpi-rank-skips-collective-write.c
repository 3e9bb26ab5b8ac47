/* 3 ranks; hangs. Rank 2 has no data and skips a collective write. Diagnosis: ranks 0-1 wait in
 * H5Dwrite on /x while rank 2 went on to close; it must make the call with H5Sselect_none. */
#include <hdf5.h>

int main(void)
{
    MPI_Init(NULL, NULL);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("mpi-rank-skips-collective-write.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    H5Pclose(fapl);

    hid_t space = H5Screate_simple(1, (hsize_t[]){12}, NULL);
    hid_t dset =
        H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    if (rank < 2) {
        int data[6] = {0};
        H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){6 * rank}, NULL, (hsize_t[]){6},
                            NULL);
        H5Dwrite(dset, H5T_NATIVE_INT, H5S_BLOCK, space, dxpl, data);
    }
    H5Pclose(dxpl);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    MPI_Finalize();
    return 0;
}
