/* 2 ranks. A helper returns early without data, so rank 1 waits in a barrier while rank 0 waits in
 * the write. */
#include <hdf5.h>

static void put(hid_t dset, hid_t dxpl, hsize_t count)
{
    if (count == 0)
        return;
    H5Dwrite(dset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, dxpl, (double[4]){1, 2, 3, 4});
}

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("empty-rank-returns-early.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    hid_t space = H5Screate_simple(1, (hsize_t[]){4}, NULL), dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    hid_t dset =
        H5Dcreate2(file, "nodes", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    put(dset, dxpl, rank == 0 ? 4 : 0);
    MPI_Barrier(MPI_COMM_WORLD);
    H5Dclose(dset);
    H5Sclose(space);
    H5Pclose(dxpl);
    H5Fclose(file);
    H5Pclose(fapl);
    MPI_Finalize();
    return 0;
}
