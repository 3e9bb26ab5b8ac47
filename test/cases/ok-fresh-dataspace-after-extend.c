/* 1 rank; correct. Extends a dataset from 4 to 8 and selects in a dataspace fetched afterwards. No
 * diagnosis is expected. */
#include <hdf5.h>
#include <stdio.h>

int main(void)
{
    hid_t file =
        H5Fcreate("ok-fresh-dataspace-after-extend.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){4}, (hsize_t[]){H5S_UNLIMITED});
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 1, (hsize_t[]){4});
    hid_t dset = H5Dcreate2(file, "series", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    H5Dset_extent(dset, (hsize_t[]){8});
    hid_t after = H5Dget_space(dset);
    H5Sselect_hyperslab(after, H5S_SELECT_SET, (hsize_t[]){4}, NULL, (hsize_t[]){4}, NULL);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_INT, space, after, H5P_DEFAULT, (int[]){5, 6, 7, 8});
    int back[8] = {0};
    status |= H5Dread(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, back);
    printf("appended %d %d %d %d\n", back[4], back[5], back[6], back[7]);
    H5Sclose(after);
    H5Dclose(dset);
    H5Pclose(dcpl);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
