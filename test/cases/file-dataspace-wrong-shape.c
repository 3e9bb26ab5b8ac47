/* 1 rank. Selects row 1 in a hand-made 6 x 4 dataspace, but the dataset is 4 x 6. Diagnosis: the
 * file dataspace is the transpose of /grid's shape, so the 4 values land at (0,4) (0,5) (1,0)
 * (1,1). */
#include <hdf5.h>
#include <stdio.h>

int main(void)
{
    hid_t file =
        H5Fcreate("file-dataspace-wrong-shape.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){4, 6}, NULL);
    hid_t dset =
        H5Dcreate2(file, "grid", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    int grid[4][6] = {{0}};
    H5Dwrite(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, grid);

    hid_t swapped = H5Screate_simple(2, (hsize_t[]){6, 4}, NULL);
    hid_t mem = H5Screate_simple(1, (hsize_t[]){4}, NULL);
    H5Sselect_hyperslab(swapped, H5S_SELECT_SET, (hsize_t[]){1, 0}, NULL, (hsize_t[]){1, 4}, NULL);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_INT, mem, swapped, H5P_DEFAULT, (int[]){1, 2, 3, 4});
    H5Dread(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, grid);
    for (int i = 0; i < 12; i++)
        printf("%d%c", grid[i / 6][i % 6], i % 6 == 5 ? '\n' : ' ');
    H5Sclose(mem);
    H5Sclose(swapped);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
