/* 1 rank. H5Fclose succeeds with a dataset still open, so the file stays open and cannot be
 * recreated. Diagnosis: 1 dataset id (/x, and where it was created) is keeping the file open. */
#include <hdf5.h>

int main(void)
{
    hid_t file =
        H5Fcreate("leaked-dataset-blocks-recreate.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){4}, NULL);
    H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Sclose(space);
    H5Fclose(file);

    file = H5Fcreate("leaked-dataset-blocks-recreate.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    herr_t status = file < 0 ? -1 : H5Fclose(file);
    return status < 0;
}
