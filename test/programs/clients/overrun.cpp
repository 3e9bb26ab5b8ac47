/* Writes as many values as the argument says to a dataset of 4, then reads the dataset back. */
#include <H5Cpp.h>
#include <cstdio>
#include <string>

static void save_values(const H5::DataSet &dataset, hsize_t count)
{
    const int values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    const H5::DataSpace space(1, &count);

    dataset.write(values, H5::PredType::NATIVE_INT, space, space);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    const hsize_t length = 4;
    const H5::H5File file("data.h5", H5F_ACC_TRUNC);
    const H5::DataSet dataset =
        file.createDataSet("values", H5::PredType::NATIVE_INT, H5::DataSpace(1, &length));
    try {
        save_values(dataset, std::stoul(argv[1]));
        std::puts("written");
    } catch (const H5::DataSetIException &) {
        std::puts("refused");
    }
    int stored[4] = {};
    dataset.read(stored, H5::PredType::NATIVE_INT);
    std::printf(" %d %d %d %d\n", stored[0], stored[1], stored[2], stored[3]);
    return 0;
}
