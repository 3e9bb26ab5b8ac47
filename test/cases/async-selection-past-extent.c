/* 1 rank. Queues a write of rows 8..11 of a 10 x 6 dataset and checks only the event set.
 * Diagnosis: 2 rows too long in dimension 0; the native connector ran the call synchronously, so
 * the event set holds no error. */
#include <hdf5.h>
#include <stdio.h>

int main(void)
{
    hid_t file =
        H5Fcreate("async-selection-past-extent.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){10, 6}, NULL);
    hid_t dset =
        H5Dcreate2(file, "grid", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t mem = H5Screate_simple(2, (hsize_t[]){4, 6}, NULL);
    int data[4][6] = {{0}};
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){8, 0}, NULL, (hsize_t[]){4, 6}, NULL);
    hid_t events = H5EScreate();
    H5Dwrite_async(dset, H5T_NATIVE_INT, mem, space, H5P_DEFAULT, data, events);
    size_t pending;
    hbool_t failed;
    H5ESwait(events, H5ES_WAIT_FOREVER, &pending, &failed);
    printf("event set: pending %zu, failed %d\n", pending, (int)failed);
    H5ESclose(events);
    H5Sclose(mem);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    return 0;
}
