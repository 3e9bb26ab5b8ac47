/* 1 rank; correct. Writes and reads with the plain calls, as a program over the native connector
 * should: it asks for no asynchronous I/O, so it misses none. No diagnosis is expected. */
#include <hdf5.h>
#include <stdio.h>

int main(void)
{
    hid_t file =
        H5Fcreate("ok-transfers-ask-for-no-async.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){4}, NULL);
    hid_t dset =
        H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    double in[4] = {0};
    herr_t status = 0;
    for (int i = 0; i < 8; i++)
        status |= H5Dwrite(dset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, (double[4]){i});
    for (int i = 0; i < 2; i++)
        status |= H5Dread(dset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, in);
    printf("read back %g\n", in[0]);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
