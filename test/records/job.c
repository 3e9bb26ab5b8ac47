/* The job of three ranks whose records are in format-1/. It ran with the rule
 * `lossy-conversion:/narrow` and with disable=id-leak. */
#define _POSIX_C_SOURCE 200809L

#include <hdf5.h>
#include <signal.h>
#include <unistd.h>

static int values[1 << 18];

static hid_t create(hid_t file, const char *name, hid_t type, hsize_t size, hid_t dcpl)
{
    hid_t space = H5Screate_simple(1, &size, NULL);

    return H5Dcreate2(file, name, type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
}

static void write_part(hid_t dataset, hsize_t start, hsize_t count, hid_t dxpl)
{
    hid_t space = H5Dget_space(dataset), memory = H5Screate_simple(1, &count, NULL);

    H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &count, NULL);
    H5Dwrite(dataset, H5T_NATIVE_INT, memory, space, dxpl, values);
    H5Sclose(memory);
    H5Sclose(space);
}

static void work_alone(void)
{
    hid_t file = H5Fcreate("log.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t narrow = create(file, "narrow", H5T_NATIVE_SCHAR, 4, H5P_DEFAULT);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);

    values[0] = 1000;
    write_part(narrow, 0, 4, H5P_DEFAULT);
    H5Pset_chunk(dcpl, 1, (hsize_t[]){4});
    hid_t crumbs = create(file, "crumbs", H5T_NATIVE_INT, 1 << 18, dcpl);
    write_part(crumbs, 0, 1 << 18, H5P_DEFAULT);
    H5Dclose(crumbs);
    H5Dclose(narrow);
    H5Fclose(file);
}

int main(void)
{
    int rank;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    if (rank == 0)
        work_alone();
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS), dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    hid_t file = H5Fcreate("flow.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    hid_t density = create(file, "density", H5T_NATIVE_INT, 12, H5P_DEFAULT);

    for (int step = 0; step < 5; step++)
        write_part(density, 4 * (hsize_t)rank, 4, dxpl);
    values[0] = rank;
    write_part(density, 3 * (hsize_t)rank, 4, dxpl);
    if (rank == 1)
        write_part(density, 10, 4, H5P_DEFAULT);
    hid_t attribute = H5Acreate2(density, "step", H5T_NATIVE_INT, H5Screate(H5S_SCALAR),
                                 H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, H5T_NATIVE_INT, &(int){rank == 2});
    H5Aclose(attribute);
    H5Dclose(density);
    H5Fclose(file);
    MPI_Finalize();
    if (rank == 2) {
        sleep(3);
        raise(SIGKILL);
    }
    return 0;
}
