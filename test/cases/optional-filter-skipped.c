/* 1 rank. Asks for an optional filter that is not installed. Diagnosis: filter 32013 (zfp) is
 * unavailable and was skipped, so the 80000 bytes of /x are stored uncompressed. */
#include <hdf5.h>
#include <stdio.h>

int main(void)
{
    static double data[10000];
    hid_t file = H5Fcreate("optional-filter-skipped.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){10000}, NULL);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 1, (hsize_t[]){10000});
    H5Pset_filter(dcpl, 32013, H5Z_FLAG_OPTIONAL, 0, NULL);
    hid_t dset = H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
    H5Dflush(dset);
    printf("stored %llu bytes\n", (unsigned long long)H5Dget_storage_size(dset));
    H5Dclose(dset);
    H5Pclose(dcpl);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
