/* 1 rank. Extends a dataset from 4 to 8 but selects in the dataspace fetched before. Diagnosis:
 * elements 4..7 fit /series (now 8) but not the stale dataspace (4); call H5Dget_space again after
 * H5Dset_extent. */
#include <hdf5.h>

int main(void)
{
    hid_t file =
        H5Fcreate("stale-dataspace-after-extend.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){4}, (hsize_t[]){H5S_UNLIMITED});
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 1, (hsize_t[]){4});
    hid_t dset = H5Dcreate2(file, "series", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    hid_t before = H5Dget_space(dset);
    H5Dset_extent(dset, (hsize_t[]){8});
    H5Sselect_hyperslab(before, H5S_SELECT_SET, (hsize_t[]){4}, NULL, (hsize_t[]){4}, NULL);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_INT, space, before, H5P_DEFAULT, (int[]){5, 6, 7, 8});
    H5Sclose(before);
    H5Dclose(dset);
    H5Pclose(dcpl);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
