/* 3 ranks; correct. Strided writes have overlapping bounding boxes but share no element, then every
 * rank reads everything. No diagnosis is expected. */
#include <hdf5.h>

int main(void)
{
    MPI_Init(NULL, NULL);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file =
        H5Fcreate("ok-interleaved-writes-shared-reads.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    H5Pclose(fapl);

    hid_t space = H5Screate_simple(1, (hsize_t[]){12}, NULL);
    hid_t dset =
        H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    int data[4] = {rank, rank, rank, rank}, back[12];
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){rank}, (hsize_t[]){3}, (hsize_t[]){4},
                        NULL);
    herr_t status = H5Dwrite(dset, H5T_NATIVE_INT, H5S_BLOCK, space, dxpl, data);
    status |= H5Fflush(file, H5F_SCOPE_GLOBAL);
    status |= H5Dread(dset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, dxpl, back);
    for (int i = 0; i < 12; i++)
        if (back[i] != i % 3)
            status = -1;
    H5Pclose(dxpl);
    H5Dclose(dset);
    H5Sclose(space);
    H5Fclose(file);
    MPI_Finalize();
    return status < 0;
}
