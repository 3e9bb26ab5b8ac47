/* Spoils a chunk and a header, and prints their offsets. Then it fails to make a wide table,
 * creates a group during SWMR writing, and holds a file while a second process writes to it. */
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>

static void zero(const char *name, haddr_t offset)
{
    FILE *file = fopen(name, "r+b");

    fseek(file, (long)offset, SEEK_SET);
    fwrite((char[40]){0}, 1, 40, file);
    fclose(file);
    printf("%ld\n", (long)offset);
}

static void read_damaged(void)
{
    static int values[1000];
    hid_t file = H5Fcreate("damaged.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, (hsize_t[]){1000}, NULL);
    hid_t list = H5Pcreate(H5P_DATASET_CREATE);
    haddr_t chunk, header;
    H5L_info2_t link;

    for (int i = 0; i < 1000; i++)
        values[i] = -1 - i;
    H5Pset_chunk(list, 1, (hsize_t[]){100});
    H5Pset_fletcher32(list);
    hid_t dataset = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, list, H5P_DEFAULT);
    H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dget_chunk_info(dataset, space, 3, NULL, NULL, &chunk, &(hsize_t){0});
    H5Dclose(dataset);
    H5Gclose(H5Gcreate2(file, "g", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    H5Lget_info2(file, "g", &link, H5P_DEFAULT);
    H5VLnative_token_to_addr(file, link.u.token, &header);
    H5Fclose(file);
    zero("damaged.h5", chunk);
    zero("damaged.h5", header);

    file = H5Fopen("damaged.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    dataset = H5Dopen2(file, "x", H5P_DEFAULT);
    H5Dread(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Gopen2(file, "g", H5P_DEFAULT);
    H5Dclose(dataset);
    H5Fclose(file);
    H5Pclose(list);
    H5Sclose(space);
}

static void commit_wide_type(hid_t file)
{
    hid_t type = H5Tcreate(H5T_COMPOUND, 3000 * sizeof(double));
    char name[32];

    for (size_t i = 0; i < 3000; i++) {
        snprintf(name, sizeof name, "column_%zu", i);
        H5Tinsert(type, name, i * sizeof(double), H5T_NATIVE_DOUBLE);
    }
    H5Tcommit2(file, "wide", type, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Tclose(type);
}

int main(int argc, char **argv)
{
    char second[4096];
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);

    H5Pset_file_locking(access, 0, 1);
    H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST);
    hid_t file = H5Fcreate("shared.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    if (argc > 1)
        return H5Fclose(file) < 0 || H5Pclose(access) < 0;
    snprintf(second, sizeof second, "'%s' second", argv[0]);
    int status = system(second); // NOLINT(cert-env33-c)
    H5Fstart_swmr_write(file);
    commit_wide_type(file);
    H5Fclose(file);

    H5Pset_libver_bounds(access, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST);
    file = H5Fcreate("live.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    H5Fstart_swmr_write(file);
    H5Gclose(H5Gcreate2(file, "late", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    H5Fclose(file);
    H5Pclose(access);
    read_damaged();
    return status != 0;
}
