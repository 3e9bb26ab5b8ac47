/* Each of two ranks writes two values of each float32 dataset. */
#include <hdf5.h>
#include <mpi.h>

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        double values[4];
    } datasets[] = {{"tails", {1e-60, 1e-50, 0.5, 1}},
                    {"steps", {1.7e9 + 0.1, 1.7e9 + 0.6, 1.8e9 + 0.1, 1.8e9 + 0.6}},
                    {"tiny", {1e-60, 1e-50, 0, 0}},
                    {"times", {1.7e9 + 0.1, 1.7e9 + 0.6, 1.7e9 + 1.1, 1.7e9 + 1.6}}};
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("parts.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hid_t space = H5Screate_simple(1, (hsize_t[]){4}, NULL);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){2 * rank}, NULL, (hsize_t[]){2}, NULL);
    for (int i = 0; i < 4; i++) {
        hid_t dataset = H5Dcreate2(file, datasets[i].name, H5T_NATIVE_FLOAT, space, H5P_DEFAULT,
                                   H5P_DEFAULT, H5P_DEFAULT);
        H5Dwrite(dataset, H5T_NATIVE_DOUBLE, space, space, H5P_DEFAULT, datasets[i].values);
        H5Dclose(dataset);
    }
    H5Sclose(space);
    H5Fclose(file);
    H5Pclose(access);
    return MPI_Finalize();
}
