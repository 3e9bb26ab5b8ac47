/* 1 rank; correct. Selects in a dataspace of the future size before extending an unlimited dataset,
 * then rewrites the start through the older, shorter dataspace. No diagnosis is expected. */
#include <hdf5.h>

int main(void)
{
    hid_t file = H5Fcreate("ok-select-then-extend.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t old = H5Screate_simple(1, (hsize_t[]){4}, (hsize_t[]){H5S_UNLIMITED});
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 1, (hsize_t[]){16});
    hid_t dset = H5Dcreate2(file, "series", H5T_NATIVE_INT, old, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    hid_t future = H5Screate_simple(1, (hsize_t[]){8}, NULL);
    H5Sselect_hyperslab(future, H5S_SELECT_SET, (hsize_t[]){4}, NULL, (hsize_t[]){4}, NULL);
    herr_t status = H5Dset_extent(dset, (hsize_t[]){8});
    status |= H5Dwrite(dset, H5T_NATIVE_INT, H5S_BLOCK, future, H5P_DEFAULT, (int[]){5, 6, 7, 8});
    status |= H5Dwrite(dset, H5T_NATIVE_INT, H5S_BLOCK, old, H5P_DEFAULT, (int[]){1, 2, 3, 4});
    int back[8];
    status |= H5Dread(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, back);
    for (int i = 0; i < 8; i++)
        if (back[i] != i + 1)
            status = -1;
    H5Sclose(future);
    H5Dclose(dset);
    H5Pclose(dcpl);
    H5Sclose(old);
    H5Fclose(file);
    return status < 0;
}
