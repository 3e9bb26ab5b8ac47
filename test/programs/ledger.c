/* Transfers whose number, size and kind test_ledger.py knows. */
#include "scenario.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static hid_t file;
static double values[64];

static hid_t create_doubles(const char *name, H5D_layout_t layout)
{
    return create_dataset(file, name, H5T_NATIVE_DOUBLE, layout, 1, SIZES(8));
}

static herr_t write_part(hid_t dataset, hid_t space)
{
    return H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_BLOCK, space, H5P_DEFAULT, values);
}

static void call_sites(void)
{
    hid_t half = select_range(8, 0, 4);
    CLOSE(create_doubles("x", H5D_CONTIGUOUS));
    for (int i = 0; i < 300; i++) {
        hid_t x = H5Dopen2(file, "x", H5P_DEFAULT);
        H5Dwrite(x, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values); /* whole */
        if (i % 3 == 0)
            H5Dwrite(x, H5T_NATIVE_DOUBLE, half, half, H5P_DEFAULT, values); /* half */
        if (i < 7)
            H5Dread(x, H5T_NATIVE_SHORT, half, half, H5P_DEFAULT, values); /* converted */
        CLOSE(x);
    }
    CLOSE(half);
}

static void failures(void)
{
    hid_t x = create_doubles("x", H5D_CONTIGUOUS);
    hid_t spaces[] = {select_range(8, 0, 4), select_range(8, 6, 4), select_range(12, 8, 4),
                      select_range(8, 7, 1)};
    for (size_t i = 0; i < LENGTH(spaces); i++) {
        write_part(x, spaces[i]);
        CLOSE(spaces[i]);
    }
    CLOSE(x);
}

static void selection_kinds(void)
{
    const char *names[] = {"all", "hyperslab", "points", "none"};
    hid_t spaces[] = {H5Screate_simple(1, SIZES(8), NULL), select_range(8, 1, 3),
                      select_range(8, 0, 1), select_range(8, 0, 1)};
    H5Sselect_elements(spaces[2], H5S_SELECT_SET, 2, SIZES(5, 1));
    H5Sselect_none(spaces[3]);
    for (size_t i = 0; i < LENGTH(spaces); i++) {
        hid_t dataset = create_doubles(names[i], H5D_CHUNKED);
        write_part(dataset, spaces[i]);
        CLOSE(dataset, spaces[i]);
    }
    hid_t chunk = create_doubles("chunk", H5D_CHUNKED);
    H5Dwrite_chunk(chunk, H5P_DEFAULT, 0, SIZES(2), 16, values);
    read_chunk(chunk, SIZES(2), values, 16);
    CLOSE(chunk);
}

static void multi(void)
{
    hid_t datasets[] = {create_doubles("x", H5D_CONTIGUOUS), create_doubles("y", H5D_CHUNKED)};
    hid_t types[] = {H5T_NATIVE_DOUBLE, H5T_NATIVE_DOUBLE}, memory[] = {H5S_BLOCK, H5S_BLOCK};
    hid_t spaces[] = {H5S_ALL, select_range(8, 1, 3)};
    const void *buffers[] = {values, values};
    for (int i = 0; i < 2; i++)
        H5Dwrite_multi(2, datasets, types, memory, spaces, H5P_DEFAULT, buffers);
    CLOSE(spaces[1], datasets[1], datasets[0]);
}

static void paths(void)
{
    hid_t x = create_doubles("x", H5D_CONTIGUOUS), events = H5EScreate(), type = H5T_NATIVE_DOUBLE;
    write_part(x, H5S_ALL);
    for (int i = 0; i < 5; i++)
        H5Dwrite_async(x, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values, events);
    for (int i = 0; i < 2; i++)
        H5Dread_async(x, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values, H5ES_NONE);
    CLOSE(events, x);
}

/* Prints HDF5's own cause for each dataset, or nothing if this HDF5 cannot tell. */
static void selection_io_causes(void)
{
#if H5_VERSION_GE(1, 14, 3)
    const char *names[] = {"/compact", "/contiguous", "/chunked"};
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    for (int i = 0; i < 3; i++) {
        hid_t dataset = create_doubles(names[i], (H5D_layout_t)i);
        H5Pset_selection_io(dxpl, i == 1 ? H5D_SELECTION_IO_MODE_OFF : H5D_SELECTION_IO_MODE_ON);
        H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, dxpl, values);
        uint32_t cause;
        H5Pget_no_selection_io_cause(dxpl, &cause);
        printf("%s %u\n", names[i], cause);
        CLOSE(dataset);
    }
    CLOSE(dxpl);
#endif
}

static void touch(hid_t dataset)
{
    hid_t type = H5Dget_type(dataset);
    REQUIRE(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    CLOSE(type, dataset);
}

static hid_t pair_type(const char *first, hid_t first_type, const char *second)
{
    hid_t type = H5Tcreate(H5T_COMPOUND, 16);
    H5Tinsert(type, first, 0, first_type);
    H5Tinsert(type, second, 8, H5T_NATIVE_DOUBLE);
    return type;
}

static void descriptions(void)
{
    hid_t group = create_group(file, "run");
    touch(create_dataset(group, "grid", H5T_NATIVE_DOUBLE, H5D_CONTIGUOUS, 2, SIZES(10, 6)));
    touch(H5Oopen(file, "run/grid", H5P_DEFAULT));
    touch(create_dataset(file, "scalar", H5T_STD_I32LE, H5D_COMPACT, 0, NULL));
    hid_t particle = pair_type("id", H5T_STD_I32LE, "mass");
    hid_t complex_pair = pair_type("r", H5T_NATIVE_DOUBLE, "i");
    touch(create_dataset(file, "particles", particle, H5D_CONTIGUOUS, 1, SIZES(3)));
    touch(create_dataset(file, "pairs", complex_pair, H5D_CONTIGUOUS, 1, SIZES(3)));
#if H5_VERSION_GE(2, 0, 0)
    touch(create_dataset(file, "complex", H5T_COMPLEX_IEEE_F64LE, H5D_CONTIGUOUS, 1, SIZES(3)));
    puts("/complex");
#endif

    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE), type = H5T_NATIVE_DOUBLE;
    hid_t space = H5Screate_simple(2, SIZES(4, 6), SIZES(H5S_UNLIMITED, 9));
    H5Pset_chunk(dcpl, 2, SIZES(2, 3));
    H5Pset_shuffle(dcpl);
    H5Pset_deflate(dcpl, 4);
    touch(H5Dcreate2(file, "packed", type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT));
    hid_t mapping = H5Pcreate(H5P_DATASET_CREATE), grid = H5Screate_simple(2, SIZES(10, 6), NULL);
    H5Pset_virtual(mapping, grid, ".", "run/grid", grid);
    touch(H5Dcreate2(file, "view", type, grid, H5P_DEFAULT, mapping, H5P_DEFAULT));
    CLOSE(grid, mapping, space, dcpl, complex_pair, particle, group);
}

static void same_name_in_two_files(void)
{
    hid_t other = create_file("other.h5", H5P_DEFAULT);
    CLOSE(create_series(other, "x", H5D_CONTIGUOUS, 3), other);
    CLOSE(create_series(file, "x", H5D_CONTIGUOUS, 5));
    H5Lcreate_external("other.h5", "x", file, "link", H5P_DEFAULT, H5P_DEFAULT);
    touch(H5Dopen2(file, "link", H5P_DEFAULT));
}

static void *write_often(void *dataset)
{
    for (int i = 0; i < 500; i++)
        write_part(*(hid_t *)dataset, H5S_ALL);
    return NULL;
}

static void threads(void)
{
    hid_t x = create_doubles("x", H5D_CONTIGUOUS);
    hbool_t concurrent;
    H5is_library_threadsafe(&concurrent);
    pthread_t workers[4];
    for (size_t i = 0; i < LENGTH(workers); i++) {
        REQUIRE(pthread_create(&workers[i], NULL, write_often, &x) == 0);
        if (!concurrent)
            pthread_join(workers[i], NULL);
    }
    for (size_t i = 0; concurrent && i < LENGTH(workers); i++)
        pthread_join(workers[i], NULL);
    CLOSE(x);
}

static void write_times(const char *name, int times)
{
    hid_t dataset = create_doubles(name, H5D_CONTIGUOUS);
    while (times--)
        write_part(dataset, H5S_ALL);
    CLOSE(dataset);
}

static void forked_child(void)
{
    write_times("before", 3);
    CLOSE(file);
    pid_t child = fork();
    if (child == 0) {
        file = create_file("child.h5", H5P_DEFAULT);
        write_times("child", 5);
        return;
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    file = H5Fopen("out.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    write_times("after", 7);
}

static void library_restart(void)
{
    write_times("before", 3);
    CLOSE(file);
    H5close();
    file = H5Fopen("out.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    write_times("after", 7);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(call_sites),      SCENARIO(failures),
        SCENARIO(selection_kinds), SCENARIO(multi),
        SCENARIO(paths),           SCENARIO(selection_io_causes),
        SCENARIO(descriptions),    SCENARIO(same_name_in_two_files),
        SCENARIO(threads),         SCENARIO(forked_child),
        SCENARIO(library_restart),
    };
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    file = create_file("out.h5", H5P_DEFAULT);
    int status = run_scenario(scenarios, LENGTH(scenarios), argv[argc - 1]);
    CLOSE(file);
    return status;
}
