/* 1 rank. Writes 4 rows starting at row 8 of a 10 x 6 dataset. Diagnosis: in dimension 0 the file
 * selection covers 8..11 but /grid ends at 9, so it is 2 too long; dimension 1 fits. */
#include <hdf5.h>

int main(void)
{
    hid_t file = H5Fcreate("selection-past-extent.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){10, 6}, NULL);
    hid_t dset =
        H5Dcreate2(file, "grid", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t mem = H5Screate_simple(2, (hsize_t[]){4, 6}, NULL);
    int data[4][6] = {{0}};
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){8, 0}, NULL, (hsize_t[]){4, 6}, NULL);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_INT, mem, space, H5P_DEFAULT, data);
    H5Sclose(mem);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
