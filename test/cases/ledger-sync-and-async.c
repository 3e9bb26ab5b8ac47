/* 1 rank. Writes /x 3 times with H5Dwrite and 5 times with H5Dwrite_async, then reads it twice with
 * H5Dread_async. Over the native connector the record must say: writes sync 3, async_inline 5, 256
 * bytes; reads async_inline 2. */
#include <hdf5.h>

int main(void)
{
    hid_t file = H5Fcreate("ledger-sync-and-async.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){4}, NULL);
    hid_t dset =
        H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t events = H5EScreate();
    double out[4] = {0}, in[4];
    for (int i = 0; i < 3; i++)
        H5Dwrite(dset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, out);
    for (int i = 0; i < 5; i++)
        H5Dwrite_async(dset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, out, events);
    for (int i = 0; i < 2; i++)
        H5Dread_async(dset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, in, events);
    size_t pending;
    hbool_t failed;
    H5ESwait(events, H5ES_WAIT_FOREVER, &pending, &failed);
    H5ESclose(events);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    return failed;
}
