/* 1 rank; correct. Recreates one file 200 times under a limit of 64 descriptors. Each pass uses its
 * dataset after H5Fclose, and then closes it and every id. No diagnosis is expected. */
#define _XOPEN_SOURCE 700
#include <hdf5.h>
#include <stdio.h>
#include <sys/resource.h>

int main(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 64;
    setrlimit(RLIMIT_NOFILE, &limit);

    int written = 0;
    hid_t scalar = H5Screate(H5S_SCALAR);
    for (int i = 0; i < 200; i++) {
        hid_t file =
            H5Fcreate("ok-everything-closed-late.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
        hid_t dset =
            H5Dcreate2(file, "x", H5T_NATIVE_INT, scalar, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        H5Fclose(file);
        hid_t space = H5Dget_space(dset);
        written += H5Dwrite(dset, H5T_NATIVE_INT, space, space, H5P_DEFAULT, &i) >= 0;
        H5Sclose(space);
        H5Dclose(dset);
    }
    H5Sclose(scalar);
    printf("wrote %d files\n", written);
    return 0;
}
