/* 1 rank. The file cannot grow past 16384 bytes, but H5Dwrite succeeds into the chunk cache and the
 * failure surfaces at close. Diagnosis: the 80000 bytes written to /x never reached the disk
 * (EFBIG, file size limit 16384). */
#define _XOPEN_SOURCE 700
#include <hdf5.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

int main(void)
{
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = 16384;
    setrlimit(RLIMIT_FSIZE, &limit);

    static double data[10000];
    hid_t file = H5Fcreate("out-of-space-at-close.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){10000}, NULL);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 1, (hsize_t[]){10000});
    hid_t dset = H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    printf("H5Dwrite returned %d\n",
           H5Dwrite(dset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
    fflush(stdout);
    herr_t status = H5Dclose(dset);
    H5Pclose(dcpl);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
