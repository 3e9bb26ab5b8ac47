/* usage: growth transfers|appends|datasets|files N [overrun]
 *        growth sites|few-sites N
 *
 * The second form writes one dataset N times, from 2,048 or 4 equally deep stacks in turn. The
 * first makes N of that thing, with one write to each, in files that exist only in memory. With
 * `overrun` it then writes past the end of one more dataset, and prints whether that was refused.
 */
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DATASETS_PER_FILE = 1000
};

static hid_t in_memory, space;

static hid_t create_file(long number)
{
    char name[32];

    snprintf(name, sizeof name, "file-%07ld.h5", number);
    return H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, in_memory);
}

static herr_t write_dataset(hid_t file, long number, long times, hid_t selection)
{
    static const int values[16];
    char name[32];
    herr_t status = 0;

    snprintf(name, sizeof name, "dataset-%07ld", number);
    hid_t dataset =
        H5Dcreate2(file, name, H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    for (long i = 0; i < times; i++)
        status |= H5Dwrite(dataset, H5T_NATIVE_INT, selection, selection, H5P_DEFAULT, values);
    return status | H5Dclose(dataset);
}

static herr_t fill(long files, long datasets, long times)
{
    herr_t status = 0;

    for (long f = 0; f < files; f++) {
        hid_t file = create_file(f);
        for (long d = 0; d < datasets; d++)
            status |= write_dataset(file, f * datasets + d, times, H5S_ALL);
        status |= H5Fclose(file);
    }
    return status;
}

/* The dataset is never filled, so h5san keeps a map of it. A byte each keeps the file small. */
static herr_t append(long times)
{
    hsize_t none = 0, one = 1, unlimited = H5S_UNLIMITED, chunk = 4096;
    hid_t file = create_file(0), creation = H5Pcreate(H5P_DATASET_CREATE),
          grown = H5Screate_simple(1, &none, &unlimited), element = H5Screate_simple(1, &one, NULL);
    herr_t status =
        H5Pset_chunk(creation, 1, &chunk) | H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    hid_t dataset =
        H5Dcreate2(file, "x", H5T_NATIVE_CHAR, grown, H5P_DEFAULT, creation, H5P_DEFAULT);

    for (hsize_t at = 0, length = 1; at < (hsize_t)times; at++, length++) {
        status |= H5Dset_extent(dataset, &length);
        status |= H5Sset_extent_simple(grown, 1, &length, NULL);
        status |= H5Sselect_hyperslab(grown, H5S_SELECT_SET, &at, NULL, &one, NULL);
        status |= H5Dwrite(dataset, H5T_NATIVE_CHAR, element, grown, H5P_DEFAULT, "x");
    }
    H5Sclose(element);
    H5Sclose(grown);
    H5Pclose(creation);
    status |= H5Dclose(dataset);
    return status | H5Fclose(file);
}

static herr_t level_0(hid_t dataset, long path)
{
    static const int values[8];

    (void)path;
    return H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
}

/* Each bit of `path` chooses one of two calls, which differ so that a compiler keeps both. */
static volatile int turns[2];
#define LEVEL(name, below)                                                                         \
    __attribute__((noinline)) static herr_t name(hid_t dataset, long path)                         \
    {                                                                                              \
        herr_t status;                                                                             \
        if (path % 2) {                                                                            \
            turns[0] = 1;                                                                          \
            status = below(dataset, path / 2);                                                     \
            turns[0] = 2;                                                                          \
        } else {                                                                                   \
            turns[1] = 3;                                                                          \
            status = below(dataset, path / 2);                                                     \
            turns[1] = 4;                                                                          \
        }                                                                                          \
        return status;                                                                             \
    }
LEVEL(level_1, level_0)
LEVEL(level_2, level_1)
LEVEL(level_3, level_2)
LEVEL(level_4, level_3)
LEVEL(level_5, level_4)
LEVEL(level_6, level_5)
LEVEL(level_7, level_6)
LEVEL(level_8, level_7)
LEVEL(level_9, level_8)
LEVEL(level_10, level_9)
LEVEL(level_11, level_10)

static herr_t write_from_stacks(long stacks, long times)
{
    hid_t file = create_file(0);
    hid_t dataset =
        H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    herr_t status = 0;

    for (long i = 0; i < times; i++)
        status |= level_11(dataset, i % stacks);
    status |= H5Dclose(dataset);
    return status | H5Fclose(file);
}

static void overrun(void)
{
    hid_t file = create_file(-1), larger = H5Screate_simple(1, (hsize_t[]){16}, NULL);

    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    puts(write_dataset(file, 0, 1, larger) < 0 ? "refused" : "let through");
    H5Sclose(larger);
    H5Fclose(file);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    long count = strtol(argv[2], NULL, 10);
    herr_t status;
    in_memory = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(in_memory, 1 << 16, false);
    space = H5Screate_simple(1, (hsize_t[]){8}, NULL);
    if (strcmp(argv[1], "transfers") == 0)
        status = fill(1, 1, count);
    else if (strcmp(argv[1], "appends") == 0)
        status = append(count);
    else if (strstr(argv[1], "sites"))
        status = write_from_stacks(strcmp(argv[1], "sites") == 0 ? 2048 : 4, count);
    else if (strcmp(argv[1], "datasets") == 0)
        status = fill(count / DATASETS_PER_FILE, DATASETS_PER_FILE, 1);
    else
        status = fill(count, 1, 1);
    if (argc > 3)
        overrun();
    H5Sclose(space);
    H5Pclose(in_memory);
    return status < 0;
}
