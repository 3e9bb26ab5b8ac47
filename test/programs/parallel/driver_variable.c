/* A serial program for HDF5_DRIVER=mpio, under which HDF5 starts MPI and shares every file. With an
 * argument, only rank 1 reads the first file. */
#include <hdf5.h>

int main(int argc, char **argv)
{
    int rank;

    (void)argv;
    H5Fclose(H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc == 1 || rank == 1)
        H5Fclose(H5Fopen("a.h5", H5F_ACC_RDONLY, H5P_DEFAULT));
    H5Fclose(H5Fcreate("b.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    return 0;
}
