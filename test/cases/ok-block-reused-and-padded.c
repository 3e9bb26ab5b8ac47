/* 1 rank, H5SAN_OPTIONS=enable=uninitialised-write and correct. Writes from a block at the address
 * of a freed one, whose records have padding that is never set. */
#include <hdf5.h>
#include <stdlib.h>

struct record {
    char flag;
    double value;
};

int main(void)
{
    hid_t file = H5Fcreate("case.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){8}, NULL);
    hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(struct record));
    H5Tinsert(type, "flag", HOFFSET(struct record, flag), H5T_NATIVE_CHAR);
    H5Tinsert(type, "value", HOFFSET(struct record, value), H5T_NATIVE_DOUBLE);
    hid_t dset = H5Dcreate2(file, "x", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    for (int step = 0; step < 2; step++) {
        struct record *records = malloc(8 * sizeof *records);
        for (int i = 0; i < 8; i++) {
            records[i].flag = 1;
            records[i].value = step;
        }
        H5Dwrite(dset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, records);
        free(records);
    }
    H5Dclose(dset);
    H5Tclose(type);
    H5Sclose(space);
    H5Fclose(file);
}
