/* 3 ranks; correct. Rank 1 joins a collective write with nothing selected and a NULL buffer, and
 * rank 2 with a zero-count hyperslab that starts at the end of the dataset. No diagnosis is
 * expected. */
#include <hdf5.h>

int main(void)
{
    MPI_Init(NULL, NULL);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("ok-empty-selection-collective.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    H5Pclose(fapl);

    hid_t space = H5Screate_simple(1, (hsize_t[]){12}, NULL);
    hid_t dset =
        H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    int data[12] = {0};
    hid_t mem = H5Screate_simple(1, (hsize_t[]){rank == 0 ? 12 : 0}, NULL);
    if (rank == 1)
        H5Sselect_none(space);
    if (rank == 2)
        H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){12}, NULL, (hsize_t[]){0}, NULL);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_INT, mem, space, dxpl, rank == 1 ? NULL : data);
    H5Sclose(mem);
    H5Pclose(dxpl);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    MPI_Finalize();
    return status < 0;
}
