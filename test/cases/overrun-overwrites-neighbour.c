/* 1 rank. Writes through a dataspace twice the size of a contiguous dataset; HDF5 reports success
 * and overwrites /b. Diagnosis: dimension 0 selects 0..15 but /a ends at 7. The write must fail and
 * leave both datasets as they were. */
#include <hdf5.h>
#include <stdio.h>

static int sum(hid_t file, const char *name)
{
    int values[8], total = 0;
    hid_t dset = H5Dopen2(file, name, H5P_DEFAULT);
    H5Dread(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dclose(dset);
    for (int i = 0; i < 8; i++)
        total += values[i];
    return total;
}

int main(void)
{
    int ones[8] = {1, 1, 1, 1, 1, 1, 1, 1}, nines[16];
    for (int i = 0; i < 16; i++)
        nines[i] = 9;
    hid_t file =
        H5Fcreate("overrun-overwrites-neighbour.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_layout(dcpl, H5D_CONTIGUOUS);
    hid_t space = H5Screate_simple(1, (hsize_t[]){8}, NULL);
    for (const char *const *name = (const char *const[]){"a", "b", NULL}; *name; name++) {
        hid_t dset = H5Dcreate2(file, *name, H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
        H5Dwrite(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, ones);
        H5Dclose(dset);
    }

    hid_t dset = H5Dopen2(file, "a", H5P_DEFAULT);
    hid_t larger = H5Screate_simple(1, (hsize_t[]){16}, NULL);
    H5Sselect_hyperslab(larger, H5S_SELECT_SET, (hsize_t[]){0}, NULL, (hsize_t[]){16}, NULL);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_INT, H5S_BLOCK, larger, H5P_DEFAULT, nines);
    H5Dclose(dset);
    printf("write %s, a sums to %d, b sums to %d\n", status < 0 ? "failed" : "succeeded",
           sum(file, "a"), sum(file, "b"));
    H5Sclose(larger);
    H5Sclose(space);
    H5Pclose(dcpl);
    H5Fclose(file);
    return status < 0;
}
