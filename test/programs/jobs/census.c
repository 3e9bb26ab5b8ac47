/* Preloaded into a job, counts through the PMPI interface the MPI calls that communicate, and
 * writes each rank's counts to census-RANK in MPI_Finalize. */
#include <mpi.h>
#include <stdio.h>

/* Name, parameters, arguments. */
#define COUNTED(X)                                                                                 \
    X(Barrier, (MPI_Comm c), (c))                                                                  \
    X(Ibarrier, (MPI_Comm c, MPI_Request * q), (c, q))                                             \
    X(Bcast, (void *b, int n, MPI_Datatype t, int r, MPI_Comm c), (b, n, t, r, c))                 \
    X(Send, (const void *b, int n, MPI_Datatype t, int r, int g, MPI_Comm c), (b, n, t, r, g, c))  \
    X(Isend, (const void *b, int n, MPI_Datatype t, int r, int g, MPI_Comm c, MPI_Request *q),     \
      (b, n, t, r, g, c, q))                                                                       \
    X(Reduce, (const void *a, void *b, int n, MPI_Datatype t, MPI_Op o, int r, MPI_Comm c),        \
      (a, b, n, t, o, r, c))                                                                       \
    X(Allreduce, (const void *a, void *b, int n, MPI_Datatype t, MPI_Op o, MPI_Comm c),            \
      (a, b, n, t, o, c))                                                                          \
    X(Gather,                                                                                      \
      (const void *a, int m, MPI_Datatype s, void *b, int n, MPI_Datatype t, int r, MPI_Comm c),   \
      (a, m, s, b, n, t, r, c))                                                                    \
    X(Allgather,                                                                                   \
      (const void *a, int m, MPI_Datatype s, void *b, int n, MPI_Datatype t, MPI_Comm c),          \
      (a, m, s, b, n, t, c))                                                                       \
    X(Alltoall,                                                                                    \
      (const void *a, int m, MPI_Datatype s, void *b, int n, MPI_Datatype t, MPI_Comm c),          \
      (a, m, s, b, n, t, c))                                                                       \
    X(Comm_dup, (MPI_Comm c, MPI_Comm * d), (c, d))                                                \
    X(Comm_split, (MPI_Comm c, int h, int k, MPI_Comm *d), (c, h, k, d))                           \
    X(Comm_create, (MPI_Comm c, MPI_Group g, MPI_Comm * d), (c, g, d))                             \
    X(Comm_free, (MPI_Comm * c), (c))                                                              \
    X(File_open, (MPI_Comm c, const char *p, int m, MPI_Info i, MPI_File *f), (c, p, m, i, f))     \
    X(File_sync, (MPI_File f), (f))                                                                \
    X(File_set_size, (MPI_File f, MPI_Offset n), (f, n))                                           \
    X(File_close, (MPI_File * f), (f))

#define WRAP(name, parameters, arguments)                                                          \
    static int count_##name;                                                                       \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        count_##name++;                                                                            \
        return PMPI_##name arguments;                                                              \
    }
COUNTED(WRAP)

int MPI_Finalize(void)
{
    char path[32];
    int rank;

    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(path, sizeof path, "census-%d", rank);
    /* HDF5 shuts down inside it. */
    int status = PMPI_Finalize();
    FILE *out = fopen(path, "w");
    if (!out)
        return MPI_ERR_IO;
#define PRINT(name, parameters, arguments) fprintf(out, #name " %d\n", count_##name);
    COUNTED(PRINT)
    fclose(out);
    return status;
}
