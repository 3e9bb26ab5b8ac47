/* 1 rank. Writes 20 compound records through a file dataspace of 20 that selects from record 1.
 * Diagnosis: dimension 0 selects 1..20 but /records ends at 19; "synchronously" in HDF5's message
 * only names H5Dwrite and is not the cause. */
#include <hdf5.h>

struct record {
    int id;
    double value;
};

int main(void)
{
    hid_t file =
        H5Fcreate("compound-count-past-extent.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(struct record));
    H5Tinsert(type, "id", HOFFSET(struct record, id), H5T_NATIVE_INT);
    H5Tinsert(type, "value", HOFFSET(struct record, value), H5T_NATIVE_DOUBLE);
    hid_t space = H5Screate_simple(1, (hsize_t[]){20}, NULL);
    hid_t dset = H5Dcreate2(file, "records", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    struct record records[20] = {{0}};
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){1}, (hsize_t[]){1}, (hsize_t[]){20},
                        (hsize_t[]){1});
    herr_t status = H5Dwrite(dset, type, H5S_BLOCK, space, H5P_DEFAULT, records);
    H5Dclose(dset);
    H5Sclose(space);
    H5Tclose(type);
    H5Fclose(file);
    return status < 0;
}
