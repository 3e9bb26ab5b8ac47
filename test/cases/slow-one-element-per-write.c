/* 1 rank. Writes consecutive elements one call at a time. Diagnosis: /x got 50000 adjacent writes
 * of 8 bytes each. */
#include <hdf5.h>
#include <stdio.h>
#include <time.h>

int main(void)
{
    enum {
        N = 50000,
        EACH = 1
    };
    static double data[N];
    hid_t file =
        H5Fcreate("slow-one-element-per-write.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){N}, NULL);
    hid_t dset =
        H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    clock_t start = clock();
    for (hsize_t i = 0; i < N; i += EACH) {
        H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){i}, NULL, (hsize_t[]){EACH}, NULL);
        H5Dwrite(dset, H5T_NATIVE_DOUBLE, H5S_BLOCK, space, H5P_DEFAULT, &data[i]);
    }
    printf("%.6f s of CPU\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    return 0;
}
