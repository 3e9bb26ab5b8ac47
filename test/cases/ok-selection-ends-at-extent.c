/* 1 rank; correct. Writes rows 3, 6 and 9 of a 10 x 6 dataset. Start + count * stride is 12, past
 * the end, but the last selected row is the dataset's last. No diagnosis is expected. */
#include <hdf5.h>
#include <stdio.h>

int main(void)
{
    hid_t file =
        H5Fcreate("ok-selection-ends-at-extent.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){10, 6}, NULL);
    hid_t dset =
        H5Dcreate2(file, "grid", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    int rows[18], back[10][6] = {{0}};
    for (int i = 0; i < 18; i++)
        rows[i] = i + 1;
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){3, 0}, (hsize_t[]){3, 1},
                        (hsize_t[]){3, 6}, NULL);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_INT, H5S_BLOCK, space, H5P_DEFAULT, rows);
    status |= H5Dread(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, back);
    printf("the last cell holds %d\n", back[9][5]);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
