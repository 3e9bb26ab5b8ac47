/* 3 ranks; may hang. Each rank creates the dataset with its local size. Diagnosis: H5Dcreate of /x
 * was given 1000, 2000 and 3000 elements by ranks 0, 1 and 2; all must pass the global size. */
#include <hdf5.h>

int main(void)
{
    MPI_Init(NULL, NULL);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("mpi-create-shape-differs.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    H5Pclose(fapl);

    static int data[3000];
    hid_t space = H5Screate_simple(1, (hsize_t[]){1000 * (rank + 1)}, NULL);
    hid_t dset =
        H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    MPI_Finalize();
    return status < 0;
}
