/* 2 ranks; correct. They share out the remainder of 2001 elements. */
#include <hdf5.h>
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t fa = H5Pcreate(H5P_FILE_ACCESS), coll = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_fapl_mpio(fa, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(coll, H5FD_MPIO_COLLECTIVE);
    hid_t f = H5Fcreate("r.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fa);
    hsize_t n = 2001, start = n * rank / 2, count = n * (rank + 1) / 2 - start;
    hid_t fs = H5Screate_simple(1, &n, NULL), ms = H5Screate_simple(1, &count, NULL);
    hid_t d = H5Dcreate2(f, "u", H5T_NATIVE_DOUBLE, fs, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Sselect_hyperslab(fs, H5S_SELECT_SET, &start, NULL, &count, NULL);
    double *v = malloc(count * sizeof *v);
    for (hsize_t i = 0; i < count; i++)
        v[i] = rank + i + 0.1;
    H5Dwrite(d, H5T_NATIVE_DOUBLE, ms, fs, coll, v);
    free(v);
    H5Dclose(d);
    H5Sclose(fs);
    H5Sclose(ms);
    H5Fclose(f);
    H5Pclose(fa);
    H5Pclose(coll);
    MPI_Finalize();
}
