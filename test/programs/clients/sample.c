/* Makes the file named first, with many kinds of object. The second argument is one cell's value.
 */
#include <hdf5.h>
#include <stdlib.h>

struct reading {
    int station;
    double level;
};

static void add(hid_t file, const char *name, hid_t type, hsize_t length, hid_t dcpl,
                const void *values)
{
    hid_t space = H5Screate_simple(1, &length, NULL);
    hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    hid_t attribute = H5Acreate2(dataset, "copy", type, space, H5P_DEFAULT, H5P_DEFAULT);

    if (H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0 ||
        H5Awrite(attribute, type, values) < 0)
        exit(EXIT_FAILURE);
    H5Aclose(attribute);
    H5Dclose(dataset);
    H5Sclose(space);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    int numbers[64] = {(int)strtol(argv[2], NULL, 10), 1, 2, 3};
    hid_t file = H5Fcreate(argv[1], H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    H5Gclose(H5Gcreate2(file, "group", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    add(file, "plain", H5T_NATIVE_INT, 64, H5P_DEFAULT, numbers);

    hid_t packed = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(packed, 1, (hsize_t[]){16});
    H5Pset_deflate(packed, 6);
    add(file, "group/packed", H5T_NATIVE_INT, 64, packed, numbers);

    hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, H5T_VARIABLE);
    add(file, "names", text, 2, H5P_DEFAULT, (const char *[]){"north", "south"});

    hid_t reading = H5Tcreate(H5T_COMPOUND, sizeof(struct reading));
    H5Tinsert(reading, "station", HOFFSET(struct reading, station), H5T_NATIVE_INT);
    H5Tinsert(reading, "level", HOFFSET(struct reading, level), H5T_NATIVE_DOUBLE);
    H5Tcommit2(file, "reading", reading, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    static const struct reading readings[] = {{1, 0.5}, {2, 1.5}};
    add(file, "readings", reading, 2, H5P_DEFAULT, readings);

    hobj_ref_t reference;
    H5Rcreate(&reference, file, "names", H5R_OBJECT, -1);
    add(file, "references", H5T_STD_REF_OBJ, 1, H5P_DEFAULT, &reference);
    H5Lcreate_soft("/plain", file, "soft", H5P_DEFAULT, H5P_DEFAULT);
    H5Lcreate_soft("/nowhere", file, "dangling", H5P_DEFAULT, H5P_DEFAULT);
    H5Lcreate_hard(file, "group/packed", file, "hard", H5P_DEFAULT, H5P_DEFAULT);

    H5Tclose(reading);
    H5Tclose(text);
    H5Pclose(packed);
    return H5Fclose(file) < 0;
}
