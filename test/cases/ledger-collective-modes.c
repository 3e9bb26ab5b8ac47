/* 2 ranks. Makes one write to each of six datasets through one transfer list, and prints what HDF5
 * itself reports for it: name, I/O mode, local cause and global cause. The recorded values must be
 * these, on each rank. */
#include <hdf5.h>
#include <stdio.h>

static int rank;

static void write_one(hid_t file, const char *name, H5D_layout_t layout, hid_t memory_type,
                      hid_t dxpl)
{
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_layout(dcpl, layout);
    if (layout == H5D_CHUNKED)
        H5Pset_chunk(dcpl, 1, (hsize_t[]){4});
    hid_t space = H5Screate_simple(1, (hsize_t[]){8}, NULL);
    hid_t dset = H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    if (layout != H5D_COMPACT)
        H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){4 * rank}, NULL, (hsize_t[]){4},
                            NULL);
    H5Dwrite(dset, memory_type, H5S_BLOCK, space, dxpl, (double[8]){0});

    H5D_mpio_actual_io_mode_t mode;
    uint32_t local, global;
    H5Pget_mpio_actual_io_mode(dxpl, &mode);
    H5Pget_mpio_no_collective_cause(dxpl, &local, &global);
    printf("LEDGER /%s %d %u %u\n", name, mode, local, global);
    fflush(stdout);
    H5Dclose(dset);
    H5Sclose(space);
    H5Pclose(dcpl);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS), dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("ledger-collective-modes.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);

    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    write_one(file, "contiguous", H5D_CONTIGUOUS, H5T_NATIVE_DOUBLE, dxpl);
    write_one(file, "compact", H5D_COMPACT, H5T_NATIVE_DOUBLE, dxpl);
    write_one(file, "chunked", H5D_CHUNKED, H5T_NATIVE_DOUBLE, dxpl);
    H5Pset_selection_io(dxpl, H5D_SELECTION_IO_MODE_OFF);
    write_one(file, "converted", H5D_CONTIGUOUS, rank == 1 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE,
              dxpl);
    H5Pset_data_transform(dxpl, "2*x");
    write_one(file, "transformed", H5D_CONTIGUOUS, H5T_NATIVE_DOUBLE, dxpl);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_INDEPENDENT);
    write_one(file, "independent", H5D_CONTIGUOUS, H5T_NATIVE_DOUBLE, dxpl);

    H5Fclose(file);
    H5Pclose(dxpl);
    H5Pclose(fapl);
    MPI_Finalize();
    return 0;
}
