/* Every rank writes its slice of two float datasets collectively. For /velocity the last rank
 * passes doubles, more of them than HDF5's conversion buffer holds. */
#include <hdf5.h>
#include <stdio.h>

#define SLICE ((hsize_t)512 * 1024)

static int rank, ranks;

static herr_t save(hid_t file, const char *name, hid_t memory_type, const void *values)
{
    hid_t space = H5Screate_simple(1, (hsize_t[]){SLICE * ranks}, NULL);
    hid_t dataset =
        H5Dcreate2(file, name, H5T_NATIVE_FLOAT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t collective = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(collective, H5FD_MPIO_COLLECTIVE);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){SLICE * rank}, NULL, (hsize_t[]){SLICE},
                        NULL);
    herr_t status = H5Dwrite(dataset, memory_type, H5S_BLOCK, space, collective, values);
    if (rank == 0)
        printf("the write to /%s %s\n", name, status < 0 ? "failed" : "succeeded");
    H5Pclose(collective);
    H5Dclose(dataset);
    H5Sclose(space);
    return status;
}

int main(void)
{
    static float floats[SLICE];
    static double doubles[SLICE];

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("flow.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);

    herr_t status = save(file, "density", H5T_NATIVE_FLOAT, floats);
    if (rank == ranks - 1)
        status |= save(file, "velocity", H5T_NATIVE_DOUBLE, doubles);
    else
        status |= save(file, "velocity", H5T_NATIVE_FLOAT, floats);

    H5Fclose(file);
    H5Pclose(access);
    MPI_Finalize();
    return status < 0;
}
