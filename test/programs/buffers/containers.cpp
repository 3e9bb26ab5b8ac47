// Passes C++'s containers as buffers. A dataset's name says what is wrong; "ok" is right.
#include <array>
#include <complex>
#include <hdf5.h>
#include <vector>

static hid_t file;

__attribute__((noinline)) static void save(const char *name, hid_t type, hsize_t count,
                                           const void *data)
{
    hid_t space = H5Screate_simple(1, &count, nullptr);
    hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
    H5Dclose(dataset);
    H5Sclose(space);
}

int main()
{
    file = H5Fcreate("containers.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    std::array<int, 4> fixed{1};
    std::vector<double> values(8);
    std::vector<std::vector<double>> nested(2, values);
    std::vector<std::complex<float>> pairs(4);
    save("array_size", H5T_NATIVE_INT, 5, fixed.data());
    save("array_type", H5T_NATIVE_FLOAT, 4, fixed.data());
    save("vector_type", H5T_NATIVE_FLOAT, 8, values.data());
    save("nested", H5T_NATIVE_DOUBLE, 2, nested.data());
    save("ok_vector", H5T_NATIVE_DOUBLE, 8, values.data());
    save("ok_row", H5T_NATIVE_DOUBLE, 8, nested[1].data());
    save("ok_pairs", H5T_NATIVE_FLOAT, 8, pairs.data());
    save("ok_temporary", H5T_NATIVE_DOUBLE, 16, std::array<double, 16>{1}.data());
    return H5Fclose(file) < 0;
}
