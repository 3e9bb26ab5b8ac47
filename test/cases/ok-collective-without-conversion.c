/* 3 ranks; correct. Writes floats to a float dataset in collective mode, 2 MiB per rank, so nothing
 * is converted and the write stays collective. No diagnosis is expected. */
#include <hdf5.h>
#include <stdio.h>

int main(void)
{
    MPI_Init(NULL, NULL);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("ok-collective-without-conversion.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    H5Pclose(fapl);

    enum {
        N = 524288
    };
    static float data[N];
    hid_t space = H5Screate_simple(1, (hsize_t[]){3 * N}, NULL);
    hid_t dset =
        H5Dcreate2(file, "x", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){N * rank}, NULL, (hsize_t[]){N}, NULL);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_FLOAT, H5S_BLOCK, space, dxpl, data);
    uint32_t local, global;
    H5D_mpio_actual_io_mode_t mode;
    H5Pget_mpio_no_collective_cause(dxpl, &local, &global);
    H5Pget_mpio_actual_io_mode(dxpl, &mode);
    if (rank == 0)
        printf("actual mode %d, cause 0x%x\n", (int)mode, global);
    H5Pclose(dxpl);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    MPI_Finalize();
    return status < 0;
}
