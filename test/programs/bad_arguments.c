/* Calls that HDF5 rejects above the connector. With an argument, its errors are silenced. */
#include <hdf5.h>
#include <hdf5_hl.h>

#define SIZES(...) ((hsize_t[]){__VA_ARGS__})
#define D H5P_DEFAULT

static void spaces(void)
{
    hid_t space = H5Screate_simple(2, SIZES(8, 9), NULL), scalar = H5Screate(H5S_SCALAR);
    hsize_t *zero = SIZES(0, 0), *two = SIZES(2, 2);

    H5Screate_simple(33, two, NULL);                                         /* rank */
    H5Screate_simple(2, SIZES(4, 7), SIZES(4, 5));                           /* maximum */
    H5Screate_simple(1, SIZES(H5S_UNLIMITED), NULL);                         /* unlimited */
    H5Sselect_hyperslab(space, H5S_SELECT_SET, zero, SIZES(1, 0), two, two); /* stride */
    H5Sselect_hyperslab(space, H5S_SELECT_SET, zero, two, two, SIZES(2, 3)); /* blocks */
    H5Sselect_hyperslab(space, H5S_SELECT_SET, NULL, NULL, two, NULL);       /* start */
    H5Sselect_hyperslab(scalar, H5S_SELECT_SET, zero, NULL, two, NULL);      /* scalar */
    H5Sselect_elements(space, H5S_SELECT_SET, 0, zero);                      /* points */
    H5Sclose(scalar);
    H5Sclose(space);
}

static void types(void)
{
    hid_t pair = H5Tcreate(H5T_COMPOUND, 12), colour = H5Tenum_create(H5T_NATIVE_INT);

    H5Tinsert(pair, "a", 0, H5T_NATIVE_DOUBLE);
    H5Tget_member_type(pair, 1);                /* index */
    H5Tinsert(pair, "b", 4, H5T_NATIVE_INT);    /* overlap */
    H5Tinsert(pair, "c", 8, H5T_NATIVE_DOUBLE); /* end */
    H5Tinsert(pair, "a", 8, H5T_NATIVE_INT);    /* twice */
    H5Tset_size(H5T_C_S1, 10);                  /* predefined */
    H5Tclose(H5T_NATIVE_INT);                   /* close */
    H5Tget_nmembers(H5T_NATIVE_FLOAT);          /* class */
    H5Tcreate(H5T_COMPOUND, 0);                 /* size */
    H5Tarray_create2(pair, 2, SIZES(3, 0));     /* array */
    H5Tenum_insert(colour, "red", &(int){1});
    H5Tenum_insert(colour, "blue", &(int){1}); /* value */
    H5Tclose(colour);
    H5Tclose(pair);
}

static void lists(hid_t file)
{
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE), fapl = H5Pcreate(H5P_FILE_ACCESS);
    hid_t space = H5Screate_simple(1, SIZES(0), SIZES(H5S_UNLIMITED));

    H5Pset_chunk(fapl, 1, SIZES(4));                          /* list */
    H5Dcreate2(file, "x", H5T_NATIVE_INT, space, dcpl, D, D); /* order */
    H5Pset_deflate(dcpl, 12);                                 /* level */
    H5Pset_layout(dcpl, (H5D_layout_t)17);                    /* other */
    H5Pset_chunk(dcpl, 1, SIZES(0));                          /* chunk */
    H5Dcreate2(file, "x", H5T_NATIVE_INT, space, D, dcpl, D); /* follows */
    H5Sclose(space);
    H5Pclose(fapl);
    H5Pclose(dcpl);
}

static void writes(hid_t file)
{
    hid_t space = H5Screate_simple(1, SIZES(8), NULL), memory = H5Screate_simple(1, SIZES(2), NULL);
    hid_t dataset = H5Dcreate2(file, "y", H5T_NATIVE_INT, space, D, D, D);

    H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(0), SIZES(0), SIZES(2), NULL); /* unselected */
    H5Dwrite(dataset, H5T_NATIVE_INT, memory, space, D, (int[2]){0});
    H5Dclose(dataset);
    H5Sclose(memory);
    H5Sclose(space);
}

static void high_level(hid_t file)
{
    const char *names[] = {"p", "q"};
    hid_t members[] = {H5T_NATIVE_INT, H5T_NATIVE_INT};
    size_t offsets[] = {0, 2};
    int data[2] = {0};

    H5LTmake_dataset_int(file, "lite", 40, SIZES(1), data);                          /* lite */
    H5TBmake_table("t", file, "t", 2, 1, 8, names, offsets, members, 4, 0, 0, data); /* table */
    H5PTcreate(file, "packets", H5T_NATIVE_INT, 0, D);                               /* packets */
    H5LTread_dataset_int(file, "absent", data);                                      /* read */
}

int main(int argc, char **argv)
{
    hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, D, D);

    (void)argv;
    if (argc > 1)
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    spaces();
    types();
    lists(file);
    writes(file);
    high_level(file);
    return H5Fclose(file) < 0;
}
