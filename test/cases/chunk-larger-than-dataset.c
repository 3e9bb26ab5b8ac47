/* 1 rank. Uses 16 x 64 chunks for a fixed 100 x 50 dataset. Diagnosis: in dimension 1 the chunk
 * (64) exceeds the fixed size of /grid (50); dimension 0 is fine. */
#include <hdf5.h>

int main(void)
{
    hid_t file = H5Fcreate("chunk-larger-than-dataset.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){100, 50}, NULL);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 2, (hsize_t[]){16, 64});
    hid_t dset = H5Dcreate2(file, "grid", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    H5Pclose(dcpl);
    H5Sclose(space);
    H5Fclose(file);
    return dset < 0;
}
