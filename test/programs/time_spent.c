/* Usage: time_spent KIND COUNT. Spends its time in one kind of call, and prints the seconds that it
 * measured around its HDF5 calls. */
#define _GNU_SOURCE
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ELEMENTS = 100000
};

static const struct timespec pause_of_200_ms = {0, 200000000};
static int values[ELEMENTS];

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static hid_t create(hid_t file, int number, hid_t space, hid_t list)
{
    char name[32];

    snprintf(name, sizeof name, "d%d", number);
    return H5Dcreate2(file, name, H5T_NATIVE_INT, space, H5P_DEFAULT, list, H5P_DEFAULT);
}

/* The chunk stays in the cache, so it is compressed later. */
static void compress(hid_t file, hid_t space, int count, int flushes_file)
{
    hid_t list = H5Pcreate(H5P_DATASET_CREATE);

    H5Pset_chunk(list, 1, (hsize_t[]){ELEMENTS});
    H5Pset_deflate(list, 4);
    for (int i = 0; i < count; i++) {
        hid_t dataset = create(file, i, space, list);
        H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
        if (flushes_file)
            H5Fflush(file, H5F_SCOPE_LOCAL);
        H5Dclose(dataset); /* compresses */
    }
    H5Pclose(list);
}

static void creates(hid_t file, hid_t space, int count, int flushes)
{
    for (int i = 0; i < count; i++) {
        H5Dclose(create(file, i, space, H5P_DEFAULT));
        if (flushes)
            H5Fflush(file, H5F_SCOPE_LOCAL);
    }
}

static herr_t visit(hid_t group, const char *name, const H5L_info2_t *link, void *unused)
{
    H5O_info2_t info;

    (void)link, (void)unused;
    nanosleep(&pause_of_200_ms, NULL);
    return H5Oget_info_by_name3(group, name, &info, H5O_INFO_BASIC, H5P_DEFAULT);
}

static void repeats(hid_t file, hid_t space, int count)
{
    hid_t datasets[] = {create(file, 0, space, H5P_DEFAULT), create(file, 1, space, H5P_DEFAULT)};
    hid_t types[] = {H5T_NATIVE_INT, H5T_NATIVE_INT}, all[] = {H5S_ALL, H5S_ALL};

    for (int i = 0; i < count; i++) {
        H5Dwrite_multi(2, datasets, types, all, all, H5P_DEFAULT, (const void *[]){values, values});
        H5Dget_storage_size(datasets[0]);
        H5Oclose(H5Oopen(file, "d1", H5P_DEFAULT));
        H5Fflush(file, H5F_SCOPE_LOCAL);
    }
    H5Dclose(datasets[0]);
    H5Dclose(datasets[1]);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const char *kind = argv[1];
    int count = (int)strtol(argv[2], NULL, 10);

    for (unsigned i = 0, random = 1; i < ELEMENTS; i++)
        values[i] = (int)((random = random * 1103515245 + 12345) >> 16 & 255);
    if (!strcmp(kind, "iterates"))
        nanosleep(&pause_of_200_ms, NULL);
    hid_t space = H5Screate_simple(1, (hsize_t[]){strcmp(kind, "repeats") ? ELEMENTS : 10}, NULL);
    double start = now();
    hid_t file = H5Fcreate("spent.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);

    if (!strcmp(kind, "closes") || !strcmp(kind, "syncs"))
        compress(file, space, count, !strcmp(kind, "syncs"));
    else if (!strcmp(kind, "repeats"))
        repeats(file, space, count);
    else
        creates(file, space, count, !strcmp(kind, "flushes"));
    if (!strcmp(kind, "iterates"))
        H5Literate2(file, H5_INDEX_NAME, H5_ITER_INC, NULL, visit, NULL);
    H5Fclose(file);
    printf("%f\n", now() - start);
    H5Sclose(space);
    return 0;
}
