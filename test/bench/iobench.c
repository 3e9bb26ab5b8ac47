/* iobench: small HDF5 workloads for measuring the cost of one operation.
 *
 * usage: iobench WORKLOAD N
 *
 * Prints the seconds spent in the workload's timed loop. The scratch file
 * is made in the current directory and removed at the end. Only the
 * "collective" workload starts MPI; run it with two ranks. */
#define _POSIX_C_SOURCE 200809L

#include <hdf5.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FILE_NAME "iobench.h5"

enum {
    COLS = 8,              /* doubles in one row */
    ROWS = 1024,           /* rows of a fixed-size dataset, reused cyclically */
    CHUNK_ROWS = 128,      /* rows in one chunk of the appended dataset */
    POINTS = 64,           /* points in one point selection */
    NARROWED = 1 << 17,    /* doubles in one narrowing write */
    BULK_DOUBLES = 1 << 21 /* 16 MiB */
};

#define MUST(call) must((call), #call, __LINE__)

static int64_t must(int64_t result, const char *call, int line)
{
    if (result < 0) {
        fprintf(stderr, "iobench: line %d: %s failed\n", line, call);
        exit(EXIT_FAILURE);
    }
    return result;
}

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* A file holding one 2-D dataset of doubles, and the spaces to access it. */
struct table {
    hid_t file, dset, file_space, mem_space;
};

static hid_t create_file(hid_t fapl)
{
    return MUST(H5Fcreate(FILE_NAME, H5F_ACC_TRUNC, H5P_DEFAULT, fapl));
}

static hid_t create_dataset(hid_t file, const char *name, hid_t space, hid_t dcpl)
{
    return MUST(H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, dcpl, H5P_DEFAULT));
}

static struct table create_table(hid_t fapl, hsize_t rows, hsize_t cols, hsize_t buffer_length)
{
    struct table t;
    t.file = create_file(fapl);
    t.file_space = MUST(H5Screate_simple(2, (hsize_t[]){rows, cols}, NULL));
    t.mem_space = MUST(H5Screate_simple(1, &buffer_length, NULL));
    t.dset = create_dataset(t.file, "data", t.file_space, H5P_DEFAULT);
    return t;
}

static void close_table(const struct table *t)
{
    MUST(H5Dclose(t->dset));
    MUST(H5Sclose(t->mem_space));
    MUST(H5Sclose(t->file_space));
    MUST(H5Fclose(t->file));
}

static void select_row(hid_t space, hsize_t row, hsize_t cols)
{
    MUST(H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){row, 0}, NULL, (hsize_t[]){1, cols},
                             NULL));
}

static void write_table(const struct table *t, hid_t dxpl, const double *values)
{
    MUST(H5Dwrite(t->dset, H5T_NATIVE_DOUBLE, t->mem_space, t->file_space, dxpl, values));
}

/* N one-row writes, then N one-row reads, in a contiguous dataset. */
static double tiny(hsize_t n)
{
    struct table t = create_table(H5P_DEFAULT, ROWS, COLS, COLS);
    double row[COLS] = {0};

    double start = now();
    for (hsize_t i = 0; i < n; i++) {
        select_row(t.file_space, i % ROWS, COLS);
        write_table(&t, H5P_DEFAULT, row);
    }
    for (hsize_t i = 0; i < n; i++) {
        select_row(t.file_space, i % ROWS, COLS);
        MUST(H5Dread(t.dset, H5T_NATIVE_DOUBLE, t.mem_space, t.file_space, H5P_DEFAULT, row));
    }
    double seconds = now() - start;

    close_table(&t);
    return seconds;
}

/* N appends of one row to a chunked dataset. */
static double chunked(hsize_t n)
{
    struct table t;
    t.file = create_file(H5P_DEFAULT);
    t.file_space =
        MUST(H5Screate_simple(2, (hsize_t[]){0, COLS}, (hsize_t[]){H5S_UNLIMITED, COLS}));
    t.mem_space = MUST(H5Screate_simple(1, (hsize_t[]){COLS}, NULL));
    hid_t dcpl = MUST(H5Pcreate(H5P_DATASET_CREATE));
    MUST(H5Pset_chunk(dcpl, 2, (hsize_t[]){CHUNK_ROWS, COLS}));
    t.dset = create_dataset(t.file, "data", t.file_space, dcpl);
    MUST(H5Pclose(dcpl));
    const double row[COLS] = {0};

    double start = now();
    for (hsize_t i = 0; i < n; i++) {
        MUST(H5Dset_extent(t.dset, (hsize_t[]){i + 1, COLS}));
        MUST(H5Sclose(t.file_space));
        t.file_space = MUST(H5Dget_space(t.dset));
        select_row(t.file_space, i, COLS);
        write_table(&t, H5P_DEFAULT, row);
    }
    double seconds = now() - start;

    close_table(&t);
    return seconds;
}

/* N writes, each to a fresh selection of scattered points. */
static double points(hsize_t n)
{
    struct table t = create_table(H5P_DEFAULT, ROWS, COLS, POINTS);
    const double values[POINTS] = {0};
    hsize_t coords[2 * POINTS];

    double start = now();
    for (hsize_t i = 0; i < n; i++) {
        for (hsize_t p = 0; p < POINTS; p++) {
            coords[2 * p] = (i + p * (ROWS / POINTS)) % ROWS;
            coords[2 * p + 1] = p % COLS;
        }
        MUST(H5Sselect_elements(t.file_space, H5S_SELECT_SET, POINTS, coords));
        write_table(&t, H5P_DEFAULT, values);
    }
    double seconds = now() - start;

    close_table(&t);
    return seconds;
}

/* N small datasets created and closed, each given one attribute. */
static double meta(hsize_t n)
{
    hid_t file = create_file(H5P_DEFAULT);
    hid_t space = MUST(H5Screate_simple(1, (hsize_t[]){COLS}, NULL));
    hid_t scalar = MUST(H5Screate(H5S_SCALAR));
    const int value = 1;

    double start = now();
    for (hsize_t i = 0; i < n; i++) {
        char name[32];
        snprintf(name, sizeof name, "d%08llu", (unsigned long long)i);
        hid_t dset = create_dataset(file, name, space, H5P_DEFAULT);
        hid_t attr = MUST(H5Acreate2(dset, "a", H5T_NATIVE_INT, scalar, H5P_DEFAULT, H5P_DEFAULT));
        MUST(H5Awrite(attr, H5T_NATIVE_INT, &value));
        MUST(H5Aclose(attr));
        MUST(H5Dclose(dset));
    }
    double seconds = now() - start;

    MUST(H5Sclose(scalar));
    MUST(H5Sclose(space));
    MUST(H5Fclose(file));
    return seconds;
}

/* N read-only opens and closes of one file. */
static double reopen(hsize_t n)
{
    MUST(H5Fclose(create_file(H5P_DEFAULT)));

    double start = now();
    for (hsize_t i = 0; i < n; i++) {
        hid_t file = MUST(H5Fopen(FILE_NAME, H5F_ACC_RDONLY, H5P_DEFAULT));
        MUST(H5Fclose(file));
    }
    return now() - start;
}

/* N small datasets, each created, written once and closed. */
static double many(hsize_t n)
{
    hid_t file = create_file(H5P_DEFAULT);
    hid_t space = MUST(H5Screate_simple(1, (hsize_t[]){COLS}, NULL));
    const double row[COLS] = {0};

    double start = now();
    for (hsize_t i = 0; i < n; i++) {
        char name[32];
        snprintf(name, sizeof name, "d%08llu", (unsigned long long)i);
        hid_t dset = create_dataset(file, name, space, H5P_DEFAULT);
        MUST(H5Dwrite(dset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, row));
        MUST(H5Dclose(dset));
    }
    double seconds = now() - start;

    MUST(H5Sclose(space));
    MUST(H5Fclose(file));
    return seconds;
}

/* N writes of the doubles first, first + step, ... to a float32 dataset. */
static double write_narrowed(hsize_t n, double first, double step)
{
    static double values[NARROWED];
    struct table t;
    t.file = create_file(H5P_DEFAULT);
    t.file_space = MUST(H5Screate_simple(1, (hsize_t[]){NARROWED}, NULL));
    t.mem_space = MUST(H5Scopy(t.file_space));
    t.dset = MUST(H5Dcreate2(t.file, "data", H5T_NATIVE_FLOAT, t.file_space, H5P_DEFAULT,
                             H5P_DEFAULT, H5P_DEFAULT));
    for (size_t i = 0; i < NARROWED; i++)
        values[i] = first + step * (double)i;

    double start = now();
    for (hsize_t i = 0; i < n; i++)
        write_table(&t, H5P_DEFAULT, values);
    double seconds = now() - start;

    close_table(&t);
    return seconds;
}

static double fractions(hsize_t n)
{
    return write_narrowed(n, 0.1, 0.1);
}

/* Whole numbers above 2^24, all of which float32 holds exactly. */
static double wholes(hsize_t n)
{
    return write_narrowed(n, 1 << 30, 1024);
}

/* N writes and reads of a float32 attribute as a double. */
static double attribute(hsize_t n)
{
    hid_t file = create_file(H5P_DEFAULT);
    hid_t scalar = MUST(H5Screate(H5S_SCALAR));
    hid_t attr = MUST(H5Acreate2(file, "a", H5T_NATIVE_FLOAT, scalar, H5P_DEFAULT, H5P_DEFAULT));
    double value = 0.5;

    double start = now();
    for (hsize_t i = 0; i < n; i++) {
        MUST(H5Awrite(attr, H5T_NATIVE_DOUBLE, &value));
        MUST(H5Aread(attr, H5T_NATIVE_DOUBLE, &value));
    }
    double seconds = now() - start;

    MUST(H5Aclose(attr));
    MUST(H5Sclose(scalar));
    MUST(H5Fclose(file));
    return seconds;
}

/* N opens of a name that a group of 200 lacks, each failure expected and handled. */
static double misses(hsize_t n)
{
    hid_t file = create_file(H5P_DEFAULT);
    char name[64];
    for (int i = 0; i < 200; i++) {
        snprintf(name, sizeof name, "sample_%032d", i);
        MUST(H5Gclose(MUST(H5Gcreate2(file, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT))));
    }
    MUST(H5Eset_auto2(H5E_DEFAULT, NULL, NULL));

    double start = now();
    for (hsize_t i = 0; i < n; i++) {
        snprintf(name, sizeof name, "result_%032llu", (unsigned long long)i);
        MUST(-H5Gopen2(file, name, H5P_DEFAULT));
    }
    double seconds = now() - start;

    MUST(H5Fclose(file));
    return seconds;
}

/* N writes of 16 MiB, cycling over four rows so that the file stays small. */
static double bulk(hsize_t n)
{
    enum {
        BULK_ROWS = 4
    };
    static double values[BULK_DOUBLES];
    struct table t = create_table(H5P_DEFAULT, BULK_ROWS, BULK_DOUBLES, BULK_DOUBLES);
    for (size_t i = 0; i < BULK_DOUBLES; i++)
        values[i] = (double)i;

    double start = now();
    for (hsize_t i = 0; i < n; i++) {
        select_row(t.file_space, i % BULK_ROWS, BULK_DOUBLES);
        write_table(&t, H5P_DEFAULT, values);
    }
    double seconds = now() - start;

    close_table(&t);
    return seconds;
}

#ifdef H5_HAVE_PARALLEL
/* N collective writes in which each rank writes one row of its own. */
static double collective(hsize_t n)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    hid_t fapl = MUST(H5Pcreate(H5P_FILE_ACCESS));
    MUST(H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL));
    hid_t dxpl = MUST(H5Pcreate(H5P_DATASET_XFER));
    MUST(H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE));
    struct table t = create_table(fapl, ROWS, COLS, COLS);
    const double row[COLS] = {0};

    MPI_Barrier(MPI_COMM_WORLD);
    double start = now();
    for (hsize_t i = 0; i < n; i++) {
        select_row(t.file_space, (i * (hsize_t)size + (hsize_t)rank) % ROWS, COLS);
        write_table(&t, dxpl, row);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = now() - start;

    close_table(&t);
    MUST(H5Pclose(dxpl));
    MUST(H5Pclose(fapl));
    return seconds;
}
#endif

static const struct workload {
    const char *name;
    double (*run)(hsize_t n);
    bool uses_mpi;
} workloads[] = {
    {"tiny", tiny, false},
    {"chunked", chunked, false},
    {"points", points, false},
    {"meta", meta, false},
    {"reopen", reopen, false},
    {"bulk", bulk, false},
    {"many", many, false},
    {"misses", misses, false},
    {"attribute", attribute, false},
    {"wholes", wholes, false},
    {"fractions", fractions, false},
#ifdef H5_HAVE_PARALLEL
    {"collective", collective, true},
#endif
};

enum {
    WORKLOAD_COUNT = sizeof workloads / sizeof *workloads
};

static int usage(void)
{
    fputs("usage: iobench WORKLOAD N\nworkloads:", stderr);
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        fprintf(stderr, " %s", workloads[i].name);
    fputc('\n', stderr);
    return 2;
}

static void run(const struct workload *w, hsize_t n)
{
    int rank = 0;
#ifdef H5_HAVE_PARALLEL
    if (w->uses_mpi) {
        int provided;
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }
#endif
    double seconds = w->run(n);
    if (rank == 0) {
        printf("%.6f\n", seconds);
        remove(FILE_NAME);
    }
#ifdef H5_HAVE_PARALLEL
    if (w->uses_mpi)
        MPI_Finalize();
#endif
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return usage();
    char *end;
    long long n = strtoll(argv[2], &end, 10);
    if (*end != '\0' || n <= 0)
        return usage();
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        if (strcmp(argv[1], workloads[i].name) == 0) {
            run(&workloads[i], (hsize_t)n);
            return EXIT_SUCCESS;
        }
    }
    return usage();
}
