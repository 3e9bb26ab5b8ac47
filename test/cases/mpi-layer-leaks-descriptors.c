/* 2 ranks. The MPI-IO layer (imitated through the profiling interface) keeps one descriptor per
 * open, under a limit of 1024. The program closes every id, and still fails near the 1000th open.
 * Diagnosis, long before that: 1 descriptor on this file survives each close, no HDF5 id is open,
 * so the leak is below HDF5; about N opens remain. */
#define _XOPEN_SOURCE 700
#include <fcntl.h>
#include <hdf5.h>
#include <stdio.h>
#include <sys/resource.h>

int MPI_File_open(MPI_Comm comm, const char *name, int mode, MPI_Info info, MPI_File *handle)
{
    int status = PMPI_File_open(comm, name, mode, info, handle);
    if (status == MPI_SUCCESS)
        open(name, O_RDONLY);
    return status;
}

int main(void)
{
    MPI_Init(NULL, NULL);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 1024;
    setrlimit(RLIMIT_NOFILE, &limit);

    const char *name = "mpi-layer-leaks-descriptors.h5";
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Fclose(H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, fapl));
    for (int i = 1; i <= 1100; i++) {
        hid_t file = H5Fopen(name, H5F_ACC_RDWR, fapl);
        if (file < 0) {
            printf("open %d failed\n", i);
            fflush(stdout);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
        H5Fclose(file);
    }
    H5Pclose(fapl);
    MPI_Finalize();
    return 0;
}
