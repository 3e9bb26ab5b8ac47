/* 2 ranks. Rank 0 writes a whole compressed dataset in a collective call. Diagnosis: it compresses
 * all 16 MiB of /x while the other rank waits. */
#include <hdf5.h>
#include <stdio.h>
#include <time.h>

int main(int argc, char **argv)
{
    enum {
        N = 1 << 21
    };
    static double data[N];
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 0; i < N; i++)
        data[i] = i;
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("slow-one-rank-writes-all.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    hid_t space = H5Screate_simple(1, (hsize_t[]){N}, NULL);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 1, (hsize_t[]){N / 16});
    H5Pset_deflate(dcpl, 4);
    hid_t dset = H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    hsize_t count = rank == 0 ? N : 0;
    hsize_t first = (hsize_t)rank * count;
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, NULL, &count, NULL);
    clock_t start = clock();
    H5Dwrite(dset, H5T_NATIVE_DOUBLE, space, space, dxpl, data);
    if (rank == 0)
        printf("%.6f s of CPU\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    H5Pclose(dxpl);
    H5Dclose(dset);
    H5Pclose(dcpl);
    H5Sclose(space);
    H5Fclose(file);
    H5Pclose(fapl);
    MPI_Finalize();
    return 0;
}
