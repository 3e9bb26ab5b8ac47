/* 1 rank; correct. Strings that fill their type and leave out only the terminator, on purpose. */
#include <hdf5.h>

int main(void)
{
    hid_t file = H5Fcreate("case.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, 4);
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attr = H5Acreate2(file, "kind", text, space, H5P_DEFAULT, H5P_DEFAULT);
    static const char codes[2][4] = {{'m', 'e', 's', 'h'}, "xy"};
    int status = H5Awrite(attr, text, "grid");
    status |= H5Awrite(attr, text, codes[0]);
    H5Aclose(attr);
    H5Sclose(space);
    H5Tclose(text);
    H5Fclose(file);
    return status < 0;
}
