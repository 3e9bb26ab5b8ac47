/* 1 rank. Reads a chunked 1000 x 1000 dataset through a memory dataspace of that shape. */
#include <hdf5.h>
#include <stdio.h>
#include <time.h>

int main(void)
{
    static int data[1000 * 1000];
    hid_t file =
        H5Fcreate("ok-memory-space-same-shape.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){1000, 1000}, NULL);
    hid_t memory = H5Screate_simple(2, (hsize_t[]){1000, 1000}, NULL);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 2, (hsize_t[]){100, 1000});
    hid_t dset = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    H5Dwrite(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
    clock_t start = clock();
    H5Dread(dset, H5T_NATIVE_INT, memory, space, H5P_DEFAULT, data);
    printf("%.6f s of CPU\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    H5Dclose(dset);
    H5Pclose(dcpl);
    H5Sclose(memory);
    H5Sclose(space);
    H5Fclose(file);
    return 0;
}
