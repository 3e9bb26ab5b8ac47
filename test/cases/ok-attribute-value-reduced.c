/* 3 ranks; correct. The ranks add up their counts, and all write the total to one attribute. */
#include <hdf5.h>
#include <stdio.h>

int main(void)
{
    MPI_Init(NULL, NULL);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("ok-attribute-value-reduced.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    H5Pclose(fapl);

    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attr = H5Acreate2(file, "count", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT);
    int count = 100 + rank;
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    herr_t status = H5Awrite(attr, H5T_NATIVE_INT, &count);
    H5Aclose(attr);
    H5Sclose(space);
    H5Fclose(file);

    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        file = H5Fopen("ok-attribute-value-reduced.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
        attr = H5Aopen(file, "count", H5P_DEFAULT);
        H5Aread(attr, H5T_NATIVE_INT, &count);
        printf("stored count %d\n", count);
        H5Aclose(attr);
        H5Fclose(file);
    }
    MPI_Finalize();
    return status < 0;
}
