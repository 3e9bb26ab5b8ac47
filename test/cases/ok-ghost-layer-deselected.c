/* 1 rank; correct. The memory dataspace includes a ghost layer, and only its interior is selected,
 * so memory (6 x 8) and file (4 x 6) both select 24 elements. No diagnosis is expected. */
#include <hdf5.h>
#include <stdio.h>

int main(void)
{
    hid_t file = H5Fcreate("ok-ghost-layer-deselected.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){4, 6}, NULL);
    hid_t dset =
        H5Dcreate2(file, "grid", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t mem = H5Screate_simple(2, (hsize_t[]){6, 8}, NULL);
    int data[6][8], back[4][6] = {{0}};
    for (int i = 0; i < 48; i++)
        data[i / 8][i % 8] = i;
    H5Sselect_hyperslab(mem, H5S_SELECT_SET, (hsize_t[]){1, 1}, NULL, (hsize_t[]){4, 6}, NULL);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_INT, mem, space, H5P_DEFAULT, data);
    status |= H5Dread(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, back);
    printf("first %d, last %d\n", back[0][0], back[3][5]);
    H5Sclose(mem);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    return status < 0;
}
