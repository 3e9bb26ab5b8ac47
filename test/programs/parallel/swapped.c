/* Each of 2 ranks has two rows of a 4 x 3 dataset, and passes the two dataspaces in each other's
 * place. For /meant it reads the first rows into its part of a whole array, which is allowed. */
#include <hdf5.h>

#include <stdlib.h>

int main(void)
{
    int rank, whole[12], own[6] = {0}, *heap = calloc(6, sizeof *heap);

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 12; i++)
        whole[i] = i;
    hid_t list = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(list, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, list);
    hid_t all = H5Screate_simple(2, (hsize_t[]){4, 3}, NULL);
    hid_t rows = H5Screate_simple(2, (hsize_t[]){2, 3}, NULL);
    hid_t flat = H5Screate_simple(1, (hsize_t[]){6}, NULL), sets[5];
    const char *names[] = {"overlap", "flat", "heap", "stack", "meant"};
    for (int i = 0; i < 5; i++)
        sets[i] =
            H5Dcreate2(file, names[i], H5T_NATIVE_INT, all, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Sselect_hyperslab(all, H5S_SELECT_SET, (hsize_t[]){2 * (hsize_t)rank, 0}, NULL,
                        (hsize_t[]){2, 3}, NULL);

    H5Dwrite(sets[0], H5T_NATIVE_INT, all, rows, H5P_DEFAULT, whole);
    H5Dwrite(sets[1], H5T_NATIVE_INT, all, flat, H5P_DEFAULT, whole);
    H5Dread(sets[2], H5T_NATIVE_INT, all, rows, H5P_DEFAULT, heap);
    if (rank == 1)
        H5Dwrite(sets[3], H5T_NATIVE_INT, all, rows, H5P_DEFAULT, own);
    H5Dread(sets[4], H5T_NATIVE_INT, all, rows, H5P_DEFAULT, whole);

    for (int i = 0; i < 5; i++)
        H5Dclose(sets[i]);
    H5Sclose(flat);
    H5Sclose(rows);
    H5Sclose(all);
    H5Fclose(file);
    H5Pclose(list);
    free(heap);
    return MPI_Finalize();
}
