/* 1 rank. Never closes what H5Dget_space returns, nor what H5Screate_simple returns. Diagnosis:
 * 10000 dataspace ids are still open at exit, 5000 of them from H5Dget_space on /x. */
#include <hdf5.h>

int main(void)
{
    hid_t file = H5Fcreate("leaked-dataspaces.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){4}, NULL);
    hid_t dset =
        H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    int data[4] = {1, 2, 3, 4};
    for (int i = 0; i < 5000; i++) {
        hid_t mem = H5Screate_simple(1, (hsize_t[]){4}, NULL);
        H5Dwrite(dset, H5T_NATIVE_INT, mem, H5Dget_space(dset), H5P_DEFAULT, data);
    }
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    return 0;
}
