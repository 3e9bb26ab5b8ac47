/* 1 rank; correct. Writes strings with its own allocator to a filtered dataset that has a string
 * fill value. */
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>

static void *get(size_t n, void *calls)
{
    ++*(int *)calls;
    char *block = calloc(1, n + 16);
    return block + 16;
}

static void put(void *p, void *calls)
{
    (void)calls;
    if (p)
        free((char *)p - 16);
}

int main(void)
{
    int calls = 0;
    const char *fill = "none", *values[4] = {"a", "b", "c", "d"};
    hid_t file = H5Fcreate("v.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t type = H5Tcopy(H5T_C_S1), space = H5Screate_simple(1, (hsize_t[]){4}, NULL);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE), dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Tset_size(type, H5T_VARIABLE);
    H5Pset_chunk(dcpl, 1, (hsize_t[]){4});
    H5Pset_deflate(dcpl, 3);
    H5Pset_fill_value(dcpl, type, &fill);
    H5Pset_vlen_mem_manager(dxpl, get, &calls, put, &calls);
    hid_t x = H5Dcreate2(file, "x", type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    herr_t status = H5Dwrite(x, type, H5S_ALL, H5S_ALL, dxpl, values);
    printf("write %d, allocator calls %d\n", status, calls);
    H5Dclose(x);
    H5Pclose(dxpl);
    H5Pclose(dcpl);
    H5Sclose(space);
    H5Tclose(type);
    H5Fclose(file);
}
