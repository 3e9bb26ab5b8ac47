/* 2 ranks: properties that only one spells out, and transfers that fall back to independent I/O. */
#include "../scenario.h"

static int rank;
static hid_t file;

static void defaults_spelled_out(void)
{
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE), lcpl = H5Pcreate(H5P_LINK_CREATE);
    hid_t gcpl = H5Pcreate(H5P_GROUP_CREATE), acpl = H5Pcreate(H5P_ATTRIBUTE_CREATE);
    hid_t space = H5Screate(H5S_SCALAR);

    H5Pset_fill_time(dcpl, getenv("NEVER_FILL") ? H5D_FILL_TIME_NEVER : H5D_FILL_TIME_IFSET);
    H5Pset_alloc_time(dcpl, H5D_ALLOC_TIME_EARLY);
    H5Pset_attr_phase_change(dcpl, 8, 6);
    H5Pset_create_intermediate_group(lcpl, 0);
    H5Pset_char_encoding(lcpl, H5T_CSET_ASCII);
    H5Pset_char_encoding(acpl, H5T_CSET_ASCII);
    H5Pset_link_creation_order(gcpl, 0);
    CLOSE(H5Gcreate2(file, "g", rank ? lcpl : H5P_DEFAULT, rank ? gcpl : H5P_DEFAULT, H5P_DEFAULT),
          H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, rank ? dcpl : H5P_DEFAULT,
                     H5P_DEFAULT),
          H5Acreate2(file, "a", H5T_NATIVE_INT, space, rank ? acpl : H5P_DEFAULT, H5P_DEFAULT));
    CLOSE(space, acpl, gcpl, lcpl, dcpl);
}

static void compact_in_parts(void)
{
    hid_t x = create_dataset(file, "x", H5T_NATIVE_INT, H5D_COMPACT, 1, SIZES(2));
    hid_t part = select_range(2, (hsize_t)rank, 1), dxpl = collective_list();

    H5Dwrite(x, H5T_NATIVE_INT, H5S_BLOCK, part, dxpl, &rank);
    CLOSE(x, part, dxpl);
}

/* Two of the three datasets convert 800,000 bytes each. */
static void converting_multi(void)
{
    static double values[100000];
    const hsize_t length = LENGTH(values);
    hid_t part = select_range(2 * length, (hsize_t)rank * length, length), dxpl = collective_list();
    hid_t stored[] = {H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_NATIVE_FLOAT}, datasets[3];

    for (int i = 0; i < 3; i++)
        datasets[i] = create_dataset(file, (char[]){(char)('a' + i), 0}, stored[i], H5D_CONTIGUOUS,
                                     1, SIZES(2 * length));
    const char *buffer = getenv("BUFFER");
    if (buffer)
        H5Pset_buffer(dxpl, strtoul(buffer, NULL, 10), NULL, NULL);
    H5Dwrite_multi(3, datasets, (hid_t[]){H5T_NATIVE_DOUBLE, H5T_NATIVE_DOUBLE, H5T_NATIVE_DOUBLE},
                   (hid_t[]){H5S_BLOCK, H5S_BLOCK, H5S_BLOCK}, (hid_t[]){part, part, part}, dxpl,
                   (const void *[]){values, values, values});
    CLOSE(datasets[0], datasets[1], datasets[2], part, dxpl);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(defaults_spelled_out), SCENARIO(compact_in_parts), SCENARIO(converting_multi)};

    rank = start_mpi();
    hid_t fapl = shared_access();
    file = create_file("a.h5", fapl);
    int status = run_scenario(scenarios, LENGTH(scenarios), argc > 1 ? argv[1] : NULL);
    CLOSE(fapl, file);
    MPI_Finalize();
    return status;
}
