/* 1 rank. Writes (3, 0..3) of a contiguous 4 x 6 dataset through a 4 x 10 dataspace. Every
 * coordinate fits, but HDF5 computes offsets 30..33 and overwrites /b. Diagnosis: /a has only 24
 * elements. The write must fail. */
#include <hdf5.h>
#include <stdio.h>

int main(void)
{
    hid_t file =
        H5Fcreate("overrun-through-wider-rows.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){4, 6}, NULL);
    int grid[24] = {0};
    for (const char *const *name = (const char *const[]){"a", "b", NULL}; *name; name++) {
        hid_t dset =
            H5Dcreate2(file, *name, H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        H5Dwrite(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, grid);
        H5Dclose(dset);
    }

    hid_t dset = H5Dopen2(file, "a", H5P_DEFAULT);
    hid_t wider = H5Screate_simple(2, (hsize_t[]){4, 10}, NULL);
    H5Sselect_hyperslab(wider, H5S_SELECT_SET, (hsize_t[]){3, 0}, NULL, (hsize_t[]){1, 4}, NULL);
    herr_t status =
        H5Dwrite(dset, H5T_NATIVE_INT, H5S_BLOCK, wider, H5P_DEFAULT, (int[]){9, 9, 9, 9});
    H5Dclose(dset);

    dset = H5Dopen2(file, "b", H5P_DEFAULT);
    H5Dread(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, grid);
    int sum = 0;
    for (int i = 0; i < 24; i++)
        sum += grid[i];
    printf("write %s, b sums to %d\n", status < 0 ? "failed" : "succeeded", sum);
    H5Dclose(dset);
    H5Sclose(wider);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
