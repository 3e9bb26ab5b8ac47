/* 1 rank. An offset of 2147483648 passes through a 32-bit signed integer. Diagnosis: start
 * 18446744071562067968 is -2147483648 sign-extended; the intended 2147483648 would fit /x
 * (4294967296 elements). */
#include <hdf5.h>
#include <stdint.h>

int main(void)
{
    hid_t file = H5Fcreate("offset-wrapped-in-32-bits.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){4294967296}, NULL);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 1, (hsize_t[]){65536});
    hid_t dset = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    hid_t mem = H5Screate_simple(1, (hsize_t[]){4}, NULL);
    int64_t wanted = 2147483648;
    int32_t offset = (int32_t)wanted;
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){offset}, NULL, (hsize_t[]){4}, NULL);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_INT, mem, space, H5P_DEFAULT, (int[]){1, 2, 3, 4});
    H5Sclose(mem);
    H5Dclose(dset);
    H5Pclose(dcpl);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
