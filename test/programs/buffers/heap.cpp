// Writes from an array that is too short, and from where a vector used to be.
#include <hdf5.h>
#include <vector>

int main()
{
    hsize_t count = 10;
    hid_t file = H5Fcreate("heap.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, &count, nullptr);
    hid_t x = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    int *values = new int[9](); /* new */
    H5Dwrite(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    delete[] values;
    std::vector<int> grown(10);
    values = grown.data();
    grown.resize(1000);
    H5Dwrite(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dclose(x);
    H5Sclose(space);
    H5Fclose(file);
}
