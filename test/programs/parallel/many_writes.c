/* many_writes COUNT: each rank writes that many elements one by one, with a collective read after
 * every 100 in the second half, and prints its peak memory in KiB. */
#include <hdf5.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

int main(int argc, char **argv)
{
    hsize_t count = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
    struct rusage usage;
    int rank, size;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    hid_t list = H5Pcreate(H5P_FILE_ACCESS), transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_fapl_mpio(list, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    hid_t file = H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, list);
    hid_t space = H5Screate_simple(1, (hsize_t[]){count * (hsize_t)size}, NULL);
    hid_t set = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    for (hsize_t i = 0; i < count; i++) {
        H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){count * (hsize_t)rank + i}, NULL,
                            (hsize_t[]){1}, NULL);
        H5Dwrite(set, H5T_NATIVE_INT, H5S_BLOCK, space, H5P_DEFAULT, &rank);
        if (i > count / 2 && i % 100 == 0)
            H5Dread(set, H5T_NATIVE_INT, H5S_BLOCK, space, transfer, &(int){0});
    }
    H5Dclose(set);
    H5Sclose(space);
    H5Fclose(file);
    H5Pclose(transfer);
    H5Pclose(list);
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
    return MPI_Finalize();
}
