/* Faults whose findings take the most stack, and failures whose severity or advice is in doubt. */
#include "../scenario.h"

static void overrun_and_loss(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), x = create_series(file, "x", H5D_CHUNKED, 4);
    hid_t space = H5Screate_simple(1, SIZES(16), NULL);
    long double values[4] = {1e300L, 0.5L, -1e4000L};

    H5Sselect_elements(space, H5S_SELECT_SET, 2, SIZES(1, 9));
    REQUIRE(H5Dwrite(x, H5T_NATIVE_LDOUBLE, H5S_BLOCK, space, H5P_DEFAULT, values) < 0);
    H5Dwrite(x, H5T_NATIVE_LDOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dread(x, H5T_NATIVE_SCHAR, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    CLOSE(space, x, file);
}

static void virtual_source_without_its_dataset(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), dcpl = timeless(H5P_DATASET_CREATE);
    hid_t space = H5Screate_simple(1, SIZES(2), NULL);

    CLOSE(create_file("part.h5", H5P_DEFAULT));
    H5Pset_virtual(dcpl, space, "part.h5", "x", space);
    CLOSE(H5Dcreate2(file, "v", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT), file);
    file = H5Fopen("a.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    hid_t v = H5Dopen2(file, "v", H5P_DEFAULT);
    H5Dread(v, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, (int[2]){0});
    CLOSE(v, space, dcpl, file);
}

static void write_without_a_buffer(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), x = create_series(file, "x", H5D_CHUNKED, 4);

    if (getenv("SILENCED"))
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    REQUIRE(H5Dwrite(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, NULL) < 0);
    CLOSE(x, file);
}

static void huge_chunks(void)
{
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(fapl, H5F_LIBVER_V18,
                         getenv("LATEST") ? H5F_LIBVER_LATEST : H5F_LIBVER_V110);
    hid_t file = create_file("a.h5", fapl);
    hid_t dcpl = timeless(H5P_DATASET_CREATE),
          space = H5Screate_simple(1, SIZES(8), SIZES(H5S_UNLIMITED));

    H5Pset_chunk(dcpl, 1, SIZES(1 << 30));
    hid_t x = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    puts(x < 0 ? "failed" : "created");
    CLOSE(space, dcpl, file, x);
}

/* Reads the rows of one compressed chunk that does not fit the cache. */
static void thrashes_a_cache_of_many_slots(void)
{
    static int values[64 << 14];
    hid_t file = create_file("a.h5", H5P_DEFAULT), dcpl = timeless(H5P_DATASET_CREATE);
    hid_t space = H5Screate_simple(2, SIZES(64, 1 << 14), NULL),
          dapl = H5Pcreate(H5P_DATASET_ACCESS);

    H5Pset_chunk(dcpl, 2, SIZES(64, 1 << 14));
    H5Pset_deflate(dcpl, 1);
    H5Pset_chunk_cache(dapl, 8191, 1 << 20, 0.75);
    hid_t x = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, dapl);
    H5Dwrite(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    for (hsize_t row = 0; row < 16; row++) {
        H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(row, 0), NULL, SIZES(1, 1 << 14), NULL);
        H5Dread(x, H5T_NATIVE_INT, H5S_BLOCK, space, H5P_DEFAULT, values);
    }
    CLOSE(x, space, dapl, dcpl, file);
}

static void silenced_failure_then_exit(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT);

    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5Gopen2(file, "probed", H5P_DEFAULT);
    CLOSE(create_group(file, "other"));
    if (getenv("FAILS"))
        H5Gopen2(file, "wanted", H5P_DEFAULT);
    CLOSE(file);
    exit(getenv("FAILS") ? 3 : getenv("EXITS") != NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(overrun_and_loss),
                                                SCENARIO(virtual_source_without_its_dataset),
                                                SCENARIO(write_without_a_buffer),
                                                SCENARIO(huge_chunks),
                                                SCENARIO(thrashes_a_cache_of_many_slots),
                                                SCENARIO(silenced_failure_then_exit)};

    return run_scenario(scenarios, LENGTH(scenarios), argc > 1 ? argv[1] : NULL);
}
