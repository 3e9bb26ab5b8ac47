/* 1 rank; correct. Under a file size limit that leaves room, reopens a file for writing and stores
 * chunks as wide as the dataset through an optional filter that is installed, and an attribute just
 * under 64 KiB. Reads fixed strings with their stored type. No diagnosis is expected. */
#define _XOPEN_SOURCE 700
#include <hdf5.h>
#include <stdio.h>
#include <sys/resource.h>

int main(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = 1 << 20;
    setrlimit(RLIMIT_FSIZE, &limit);

    const char *name = "ok-just-within-limits.h5";
    H5Fclose(H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    hid_t file = H5Fopen(name, H5F_ACC_RDWR, H5P_DEFAULT);

    static char names[100][50][8] = {{"argon"}}, read_back[100][50][8];
    hid_t type = H5Tcopy(H5T_C_S1), dcpl = H5Pcreate(H5P_DATASET_CREATE);
    hid_t space = H5Screate_simple(2, (hsize_t[]){100, 50}, NULL);
    H5Tset_size(type, 8);
    H5Pset_chunk(dcpl, 2, (hsize_t[]){16, 50});
    H5Pset_filter(dcpl, H5Z_FILTER_SHUFFLE, H5Z_FLAG_OPTIONAL, 0, NULL);
    hid_t dset = H5Dcreate2(file, "names", type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    herr_t status = H5Dwrite(dset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, names);
    hid_t stored = H5Dget_type(dset);
    status |= H5Dread(dset, stored, H5S_ALL, H5S_ALL, H5P_DEFAULT, read_back);
    printf("read %s\n", read_back[0][0]);

    hid_t row = H5Screate_simple(1, (hsize_t[]){8000}, NULL);
    status |=
        H5Aclose(H5Acreate2(dset, "weights", H5T_NATIVE_DOUBLE, row, H5P_DEFAULT, H5P_DEFAULT));
    H5Sclose(row);
    H5Tclose(stored);
    status |= H5Dclose(dset);
    H5Sclose(space);
    H5Pclose(dcpl);
    H5Tclose(type);
    status |= H5Fclose(file);
    return status < 0;
}
