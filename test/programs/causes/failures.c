/* Calls that HDF5 fails, with its error printing on. A comment on a line is the mark by which a
 * test finds it. */
#define _GNU_SOURCE
#include "../scenario.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FAILS(call) REQUIRE((call) < 0)
#define NONE H5P_DEFAULT

static int disk_error;

/* Stands in for a disk that fills up. */
ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset)
{
    if (!disk_error)
        return syscall(SYS_pwrite64, descriptor, data, size, offset);
    errno = disk_error;
    return -1;
}

ssize_t pwrite64(int descriptor, const void *data, size_t size, off64_t offset)
{
    return pwrite(descriptor, data, size, offset);
}

static hid_t file, x, units, scalar;
static int values[100000];

static void open_sample(unsigned flags)
{
    scalar = H5Screate(H5S_SCALAR);
    file = create_file("a.h5", NONE);
    x = create_series(file, "x", H5D_CONTIGUOUS, 4);
    CLOSE(H5Acreate2(x, "units", H5T_NATIVE_INT, scalar, NONE, NONE),
          H5Acreate2(x, "scale", H5T_NATIVE_INT, scalar, NONE, NONE), create_group(file, "run"), x,
          file);
    file = H5Fopen("a.h5", flags, NONE); /* opened */
    x = H5Dopen2(file, "x", NONE);
    units = H5Aopen(x, "units", NONE);
}

static void close_sample(void)
{
    CLOSE(units, x, file, scalar);
}

static void missing_names(void)
{
    H5O_info2_t info;
    open_sample(H5F_ACC_RDWR);
    FAILS(H5Dopen2(file, "run/a", NONE));
    FAILS(H5Gopen2(file, "run/b/deeper", NONE));
    FAILS(H5Topen2(file, "run/c", NONE));
    FAILS(H5Ldelete(file, "run/d", NONE));
    FAILS(H5Lmove(file, "run/e", file, "y", NONE, NONE));
    FAILS(H5Ocopy(file, "run/f", file, "y", NONE, NONE));
    FAILS(H5Oget_info_by_name3(file, "run/g", &info, H5O_INFO_BASIC, NONE));
    FAILS(H5Gcreate2(file, "run/h/new", NONE, NONE, NONE));
    FAILS(H5Aopen_by_name(file, "run/i", "units", NONE, NONE));
    FAILS(H5Lcreate_hard(file, "run/j", file, "y", NONE, NONE));
    FAILS(H5Aopen(x, "k", NONE));
    FAILS(H5Adelete(x, "l"));
    FAILS(H5Arename(x, "m", "other"));
    close_sample();
}

static void near_names(void)
{
    open_sample(H5F_ACC_RDONLY);
    FAILS(H5Aopen(x, "unit", NONE));
    FAILS(H5Dopen2(file, "/Run/x", NONE));
    FAILS(H5Dopen2(file, "x/y", NONE));
    close_sample();
}

static void dangling_links(void)
{
    open_sample(H5F_ACC_RDWR);
    CLOSE(create_file("b.h5", NONE));
    H5Lcreate_soft("/gone", file, "soft", NONE, NONE);
    H5Lcreate_soft("/loop", file, "loop", NONE, NONE);
    H5Lcreate_external("gone.h5", "/x", file, "far", NONE, NONE);
    H5Lcreate_external("b.h5", "/gone", file, "near", NONE, NONE);
    FAILS(H5Dopen2(file, "soft", NONE));
    FAILS(H5Oopen(file, "loop", NONE));
    FAILS(H5Dopen2(file, "far/y", NONE));
    FAILS(H5Oopen(file, "near", NONE));
    close_sample();
}

static void names_that_read_like_errors(void)
{
    char long_name[2000] = "";
    open_sample(H5F_ACC_RDWR);
    FAILS(H5Dopen2(file, "quota exceeded", NONE));
    FAILS(H5Dopen2(file, "errno = 28", NONE));
    FAILS(H5Ldelete(file, "it's what already exists/x", NONE));
    FAILS(H5Aopen(x, "no space left", NONE));
    FAILS(H5Dopen2(file, memset(long_name, 'n', sizeof long_name - 1), NONE));
    FAILS(H5Fopen("truncated file.h5", H5F_ACC_RDONLY, NONE));
    close_sample();
}

static void taken_names(void)
{
    open_sample(H5F_ACC_RDWR);
    H5Lcreate_soft("/gone", file, "soft", NONE, NONE); /* linked */
    FAILS(H5Gcreate2(file, "x", NONE, NONE, NONE));
    FAILS(H5Dcreate2(file, "run", H5T_NATIVE_INT, scalar, NONE, NONE, NONE));
    FAILS(H5Lmove(file, "x", file, "soft", NONE, NONE));
    FAILS(H5Ocopy(file, "x", file, "run", NONE, NONE));
    FAILS(H5Acreate2(x, "units", H5T_NATIVE_INT, scalar, NONE, NONE));
    FAILS(H5Arename(x, "units", "scale"));
    close_sample();
}

static void changes_to_a_read_only_file(void)
{
    open_sample(H5F_ACC_RDONLY);
    FAILS(H5Dwrite(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, NONE, values));
    FAILS(H5Dset_extent(x, SIZES(2)));
    FAILS(H5Dcreate2(file, "y", H5T_NATIVE_INT, scalar, NONE, NONE, NONE));
    FAILS(H5Gcreate2(file, "g", NONE, NONE, NONE));
    FAILS(H5Acreate2(x, "new", H5T_NATIVE_INT, scalar, NONE, NONE));
    FAILS(H5Awrite(units, H5T_NATIVE_INT, values));
    FAILS(H5Adelete(x, "scale"));
    FAILS(H5Ldelete(file, "run", NONE));
    close_sample();
}

static void unconvertible_types(void)
{
    open_sample(H5F_ACC_RDWR);
    hid_t attributes[] = {units, H5Aopen(x, "scale", NONE)};
    FAILS(H5Dread(x, H5T_C_S1, H5S_ALL, H5S_ALL, NONE, values));
    FAILS(H5Dwrite(x, H5T_C_S1, H5S_ALL, H5S_ALL, NONE, values));
    FAILS(H5Awrite(units, H5T_C_S1, values));
    REQUIRE(H5Awrite(attributes[1], H5T_NATIVE_INT, values) >= 0);
    REQUIRE(H5Awrite(units, H5T_NATIVE_INT, values) >= 0);
    for (size_t i = 0; i < LENGTH(attributes); i++)
        FAILS(H5Aread(attributes[i], H5T_C_S1, values));
    CLOSE(attributes[1]);
    close_sample();
}

static hid_t chunks(int rank, const hsize_t *shape)
{
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, rank, shape);
    return dcpl;
}

static hid_t create(const char *name, hsize_t length, hsize_t limit, hid_t dcpl)
{
    return H5Dcreate2(file, name, H5T_NATIVE_INT, H5Screate_simple(1, &length, &limit), NONE, dcpl,
                      NONE);
}

static void bad_shapes(void)
{
    hid_t compact = H5Pcreate(H5P_DATASET_CREATE), filtered = H5Pcreate(H5P_DATASET_CREATE);
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(fapl, H5F_LIBVER_EARLIEST, H5F_LIBVER_V110);
    H5Pset_layout(compact, H5D_COMPACT);
    H5Pset_shuffle(filtered);
    file = create_file("a.h5", fapl);
    FAILS(create("rank", 8, 8, chunks(2, SIZES(2, 2))));
    FAILS(create("wide", 8, 8, chunks(1, SIZES(9))));
    FAILS(create("huge", 8, H5S_UNLIMITED, chunks(1, SIZES(1 << 30))));
    FAILS(create("growing", 8, H5S_UNLIMITED, NONE));
    FAILS(create("filtered", 8, 8, filtered));
    FAILS(create("compact", 20000, 20000, compact));
    FAILS(create("negative", (hsize_t)-8, (hsize_t)-8, NONE));
    hid_t bounded = create("bounded", 8, 10, chunks(1, SIZES(2))),
          flat = create("flat", 8, 8, NONE);
    FAILS(H5Dset_extent(bounded, SIZES(11)));
    FAILS(H5Dset_extent(flat, SIZES(4)));
    hid_t many = H5Screate_simple(1, SIZES(20000), NULL);
    FAILS(H5Acreate2(flat, "table", H5T_NATIVE_INT, many, NONE, NONE));
    CLOSE(bounded, flat, file);
}

static size_t pass_through(unsigned flags, size_t count, const unsigned settings[], size_t size,
                           size_t *room, void **buffer)
{
    (void)flags, (void)count, (void)settings, (void)room, (void)buffer;
    return size;
}

static void missing_filter(void)
{
    const H5Z_class2_t filter = {H5Z_CLASS_T_VERS, 400, 1, 1, "squeeze", NULL, NULL, pass_through};
    hid_t dcpl = chunks(1, SIZES(4));
    H5Zregister(&filter);
    H5Pset_filter(dcpl, filter.id, H5Z_FLAG_MANDATORY, 0, NULL);
    file = create_file("a.h5", NONE);
    x = create("x", 4, 4, dcpl);
    count_into(x, 1);
    CLOSE(x, file);
    REQUIRE(H5Zunregister(filter.id) >= 0);
    file = H5Fopen("a.h5", H5F_ACC_RDWR, NONE);
    x = H5Dopen2(file, "x", NONE);
    FAILS(H5Dread(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, NONE, values));
    FAILS(H5Dwrite(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, NONE, values));
    FAILS(create("y", 4, 4, dcpl));
    CLOSE(x, file);
}

/* HDF5 may crash as it shuts down with a file that it could not close, so these leave at once. */
static void fill_disk(int error, hsize_t length)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    file = create_file("a.h5", NONE);
    x = create("x", length, length, NONE);
    disk_error = error;
}

static void disk_full_at_write(void)
{
    fill_disk(ENOSPC, LENGTH(values));
    FAILS(H5Dwrite(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, NONE, values));
    _exit(0);
}

static void quota_at_flush(void)
{
    fill_disk(EDQUOT, 100);
    count_into(x, 1);
    FAILS(H5Fflush(file, H5F_SCOPE_LOCAL));
    _exit(0);
}

static void disk_full_at_dataset_close(void)
{
    fill_disk(ENOSPC, 100);
    count_into(x, 1);
    FAILS(H5Dclose(x));
    _exit(0);
}

static void disk_full_at_file_close(void)
{
    fill_disk(0, 100);
    count_into(x, 1);
    CLOSE(x);
    disk_error = ENOSPC;
    FAILS(H5Fclose(file));
    _exit(0);
}

static long peak_kilobytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void a_million_probes(void)
{
    long before = 0;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    open_sample(H5F_ACC_RDONLY);
    for (int i = 0; i < 1000000; i++) {
        char name[32];
        snprintf(name, sizeof name, "step%d", i);
        FAILS(H5Gopen2(file, name, NONE));
        if (i == 1000)
            before = peak_kilobytes();
    }
    printf("%ld\n", peak_kilobytes() - before);
    close_sample();
}

#ifdef H5_HAVE_PARALLEL
/* The ranks fail together, but only rank 1 for the first time, so only it would look around. */
static void probes_in_a_shared_file(void)
{
    int rank = start_mpi();
    hid_t fapl = shared_access();
    H5Pset_all_coll_metadata_ops(fapl, 1);
    file = create_file("a.h5", fapl);
    CLOSE(create_group(file, "run"), file);
    file = H5Fopen("a.h5", H5F_ACC_RDWR, fapl);
    for (int i = 0; i < 2; i++)
        FAILS(H5Gopen2(file, rank == 1 && i ? "rum" : "Run", NONE));
    FAILS(H5Gcreate2(file, "run", NONE, NONE, NONE));
    CLOSE(file);
    FAILS(H5Fopen("gone/a.h5", H5F_ACC_RDONLY, fapl));
    CLOSE(fapl);
    MPI_Finalize();
}
#endif

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(missing_names),
        SCENARIO(near_names),
        SCENARIO(dangling_links),
        SCENARIO(names_that_read_like_errors),
        SCENARIO(taken_names),
        SCENARIO(changes_to_a_read_only_file),
        SCENARIO(unconvertible_types),
        SCENARIO(bad_shapes),
        SCENARIO(missing_filter),
        SCENARIO(disk_full_at_write),
        SCENARIO(quota_at_flush),
        SCENARIO(disk_full_at_dataset_close),
        SCENARIO(disk_full_at_file_close),
        SCENARIO(a_million_probes),
#ifdef H5_HAVE_PARALLEL
        SCENARIO(probes_in_a_shared_file),
#endif
    };
    return run_scenario(scenarios, LENGTH(scenarios), argv[argc - 1]);
}
