/* 1 rank. The memory dataspace includes a ghost layer that is never deselected. Diagnosis: memory
 * selects 48 elements (6 x 8) and the file selects 24 (4 x 6) of /grid. */
#include <hdf5.h>

int main(void)
{
    hid_t file = H5Fcreate("selection-count-mismatch.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){4, 6}, NULL);
    hid_t dset =
        H5Dcreate2(file, "grid", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t mem = H5Screate_simple(2, (hsize_t[]){6, 8}, NULL);
    int data[6][8] = {{0}};
    herr_t status = H5Dwrite(dset, H5T_NATIVE_INT, mem, space, H5P_DEFAULT, data);
    H5Sclose(mem);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
