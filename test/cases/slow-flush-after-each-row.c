/* 1 rank. Flushes the file after each row of a compressed log. Diagnosis: 1000 flushes for 64 bytes
 * each. */
#include <hdf5.h>
#include <stdio.h>
#include <time.h>

int main(void)
{
    hid_t file = H5Fcreate("slow-flush-after-each-row.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){1000, 8}, NULL);
    hid_t row = H5Screate_simple(2, (hsize_t[]){1, 8}, NULL);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 2, (hsize_t[]){100, 8});
    H5Pset_deflate(dcpl, 4);
    hid_t dset = H5Dcreate2(file, "log", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    clock_t start = clock();
    for (hsize_t step = 0; step < 1000; step++) {
        double values[8] = {(double)step};
        H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){step, 0}, NULL, (hsize_t[]){1, 8},
                            NULL);
        H5Dwrite(dset, H5T_NATIVE_DOUBLE, row, space, H5P_DEFAULT, values);
        H5Fflush(file, H5F_SCOPE_LOCAL); /* here */
    }
    H5Dclose(dset);
    H5Fclose(file);
    printf("%.6f s of CPU\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    H5Pclose(dcpl);
    H5Sclose(row);
    H5Sclose(space);
    return 0;
}
