/* 1 rank. Opens a group with H5Dopen2. Diagnosis: /results is not a dataset. */
#include <hdf5.h>

int main(void)
{
    hid_t file = H5Fcreate("group-opened-as-dataset.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    H5Gclose(H5Gcreate2(file, "results", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    hid_t dset = H5Dopen2(file, "results", H5P_DEFAULT);
    H5Fclose(file);
    return dset < 0;
}
