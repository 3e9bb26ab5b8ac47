/* What the test programs share: choosing a scenario by name, and making small files.
 * Include it first. Objects carry no time stamps, so equal programs write equal bytes. */
#ifndef SCENARIO_H
#define SCENARIO_H

#ifndef _GNU_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include <hdf5.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define SIZES(...) ((const hsize_t[]){__VA_ARGS__})
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))
// clang-format off
#define SCENARIO(name) {#name, name}
// clang-format on

struct scenario {
    const char *name;
    void (*run)(void);
};

static inline _Noreturn void give_up(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
    exit(70);
}

static inline void *run_in_thread(void *scenario)
{
    ((const struct scenario *)scenario)->run();
    return NULL;
}

/* On a thread with STACK_KIB of stack, if that variable is set. */
static inline void run_on_stack(const struct scenario *scenario)
{
    const char *size = getenv("STACK_KIB");
    pthread_attr_t attributes;
    pthread_t thread;

    if (!size) {
        scenario->run();
        return;
    }
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, strtoul(size, NULL, 10) << 10) == 0);
    REQUIRE(pthread_create(&thread, &attributes, run_in_thread, (void *)scenario) == 0);
    pthread_join(thread, NULL);
}

static inline int run_scenario(const struct scenario *scenarios, size_t count, const char *name)
{
    for (size_t i = 0; name && i < count; i++)
        if (strcmp(scenarios[i].name, name) == 0) {
            run_on_stack(&scenarios[i]);
            return 0;
        }
    fprintf(stderr, "no such scenario: %s\n", name ? name : "");
    return 64;
}

static inline hid_t timeless(hid_t list_class)
{
    hid_t list = H5Pcreate(list_class);
    H5Pset_obj_track_times(list, 0);
    return list;
}

static inline hid_t create_file(const char *name, hid_t fapl)
{
    hid_t fcpl = timeless(H5P_FILE_CREATE);
    hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, fcpl, fapl);
    REQUIRE(file >= 0);
    H5Pclose(fcpl);
    return file;
}

static inline hid_t create_group(hid_t parent, const char *name)
{
    hid_t gcpl = timeless(H5P_GROUP_CREATE);
    hid_t group = H5Gcreate2(parent, name, H5P_DEFAULT, gcpl, H5P_DEFAULT);
    REQUIRE(group >= 0);
    H5Pclose(gcpl);
    return group;
}

/* A chunked dataset is unlimited, in chunks of 2 along each dimension. Rank 0 is a scalar. */
static inline hid_t create_dataset(hid_t parent, const char *name, hid_t type, H5D_layout_t layout,
                                   int rank, const hsize_t *shape)
{
    hsize_t chunk[H5S_MAX_RANK], limit[H5S_MAX_RANK];
    for (int i = 0; i < rank; i++) {
        chunk[i] = 2;
        limit[i] = layout == H5D_CHUNKED ? H5S_UNLIMITED : shape[i];
    }
    hid_t dcpl = timeless(H5P_DATASET_CREATE);
    H5Pset_layout(dcpl, layout);
    if (layout == H5D_CHUNKED)
        H5Pset_chunk(dcpl, rank, chunk);
    hid_t space = rank ? H5Screate_simple(rank, shape, limit) : H5Screate(H5S_SCALAR);
    hid_t dataset = H5Dcreate2(parent, name, type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    REQUIRE(dataset >= 0);
    H5Sclose(space);
    H5Pclose(dcpl);
    return dataset;
}

/* Writes first, first + 1, ... over the whole dataset. */
static inline void count_into(hid_t dataset, int first)
{
    hid_t space = H5Dget_space(dataset);
    size_t count = (size_t)H5Sget_simple_extent_npoints(space);
    int *values = calloc(count + 1, sizeof *values);
    REQUIRE(values != NULL);
    for (size_t i = 0; i < count; i++)
        values[i] = first + (int)i;
    REQUIRE(H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    free(values);
    H5Sclose(space);
}

/* A one-dimensional dataset that holds 1, 2, ..., length. */
static inline hid_t create_series(hid_t parent, const char *name, H5D_layout_t layout,
                                  hsize_t length)
{
    hid_t dataset = create_dataset(parent, name, H5T_NATIVE_INT, layout, 1, &length);
    count_into(dataset, 1);
    return dataset;
}

/* A one-dimensional dataspace with `count` elements selected from `start`. */
static inline hid_t select_range(hsize_t length, hsize_t start, hsize_t count)
{
    hid_t space = H5Screate_simple(1, &length, NULL);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &count, NULL);
    return space;
}

static inline hid_t latest_format(void)
{
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(fapl, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST);
    return fapl;
}

static inline herr_t read_chunk(hid_t dataset, const hsize_t *offset, void *buffer, size_t size)
{
    uint32_t filters;
#if H5_VERSION_GE(2, 0, 0)
    return H5Dread_chunk2(dataset, H5P_DEFAULT, offset, &filters, buffer, &size);
#else
    (void)size;
    return H5Dread_chunk(dataset, H5P_DEFAULT, offset, &filters, buffer);
#endif
}

/* Closes ids of any kind, in the order given. */
#define CLOSE(...) close_ids((const hid_t[]){__VA_ARGS__, H5I_INVALID_HID})

static inline void close_ids(const hid_t *ids)
{
    for (; *ids != H5I_INVALID_HID; ids++)
        REQUIRE(H5Idec_ref(*ids) >= 0);
}

#ifdef H5_HAVE_PARALLEL
static inline hid_t shared_access(void)
{
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    return fapl;
}

static inline hid_t collective_list(void)
{
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    return dxpl;
}

static inline int start_mpi(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}
#endif

#endif
