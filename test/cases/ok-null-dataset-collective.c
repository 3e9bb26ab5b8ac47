/* 2 ranks; correct. A collective write of a dataset with a null dataspace has nothing to transfer.
 */
#include <hdf5.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int value = 0;
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS), dxpl = H5Pcreate(H5P_DATASET_XFER),
          space = H5Screate(H5S_NULL);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    hid_t file = H5Fcreate("n.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    hid_t x = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    herr_t status = H5Dwrite(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, dxpl, &value);
    H5Dclose(x);
    H5Fclose(file);
    H5Sclose(space);
    H5Pclose(dxpl);
    H5Pclose(fapl);
    MPI_Finalize();
    return status < 0;
}
