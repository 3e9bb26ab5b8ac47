/* Makes very many collective calls, with a fault on the last rank, and prints its peak memory.
 *
 *     long_run WRITES PATTERN FAULT AT
 *
 * Write number i, from 0, is collective call i + 3. Its value is i (`distinct`), i % 4 (`loop`), or
 * i up to 5000 and i % 2 from there (`settling`). At write AT the fault is another `value`, a
 * `flip` of its lowest bit, `drift` (other values from there on), `skip`, `stop` (no further
 * write), an `extra` call or `none`. */
#include <hdf5.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static bool is(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static long value_at(const char *pattern, long i)
{
    if (is(pattern, "loop"))
        return i % 4;
    return is(pattern, "settling") && i >= 5000 ? i % 2 : i;
}

int main(int argc, char **argv)
{
    int rank, size;
    struct rusage usage;

    if (argc != 5)
        return 2;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const char *fault = rank == size - 1 ? argv[3] : "none";
    long writes = strtol(argv[1], NULL, 10), at = strtol(argv[4], NULL, 10);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), scalar = H5Screate(H5S_SCALAR);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("long.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hid_t step = H5Acreate2(file, "step", H5T_NATIVE_LONG, scalar, H5P_DEFAULT, H5P_DEFAULT);

    for (long i = 0; i < writes && !(i == at && is(fault, "stop")); i++) {
        long value = value_at(argv[2], i);
        if ((i == at && is(fault, "value")) || (i >= at && is(fault, "drift")))
            value = -7;
        if (i == at && is(fault, "flip"))
            value ^= 1;
        if (i == at && is(fault, "extra"))
            H5Oset_comment(file, "only here");
        if (i != at || !is(fault, "skip"))
            H5Awrite(step, H5T_NATIVE_LONG, &value);
    }
    H5Aclose(step);
    H5Sclose(scalar);
    H5Pclose(access);
    H5Fclose(file);
    getrusage(RUSAGE_SELF, &usage);
    printf("peak %ld KiB\n", usage.ru_maxrss);
    MPI_Finalize();
    return 0;
}
