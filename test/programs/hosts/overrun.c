/* Writes as many elements as argv[1] says to a dataset of 8; with MPI, each rank to one file. */
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static const int values[16] = {7};
    int back[8] = {0};
    hsize_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 8;

#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
#endif
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), transfer = H5Pcreate(H5P_DATASET_XFER);
#ifdef WITH_MPI
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
#endif
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t absent = H5Fopen("absent.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hid_t space = H5Screate_simple(1, (hsize_t[]){8}, NULL);
    hid_t passed = H5Screate_simple(1, &count, NULL);
    hid_t x = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    herr_t status = H5Dwrite(x, H5T_NATIVE_INT, passed, passed, transfer, values);

    H5Dread(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, transfer, back);
    printf("%s %d%s\n", status < 0 ? "refused" : "wrote", back[0], absent < 0 ? "" : " opened");
    H5Dclose(x);
    H5Sclose(passed);
    H5Sclose(space);
    H5Fclose(file);
    H5Pclose(transfer);
    H5Pclose(access);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
