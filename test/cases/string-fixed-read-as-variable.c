/* 1 rank. Reads fixed-length strings into char pointers. Diagnosis: /names holds fixed 8-byte
 * strings and the memory type is a variable-length string; HDF5 does not convert between the
 * two. */
#include <hdf5.h>

int main(void)
{
    hid_t file =
        H5Fcreate("string-fixed-read-as-variable.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){2}, NULL);
    hid_t fixed = H5Tcopy(H5T_C_S1), variable = H5Tcopy(H5T_C_S1);
    H5Tset_size(fixed, 8);
    H5Tset_size(variable, H5T_VARIABLE);
    hid_t dset = H5Dcreate2(file, "names", fixed, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(dset, fixed, H5S_ALL, H5S_ALL, H5P_DEFAULT, (char[2][8]){"argon", "neon"});
    char *names[2];
    herr_t status = H5Dread(dset, variable, H5S_ALL, H5S_ALL, H5P_DEFAULT, names);
    H5Dclose(dset);
    H5Tclose(variable);
    H5Tclose(fixed);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
